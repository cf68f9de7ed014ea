package format

import (
	"io"
	"net/url"
	"path/filepath"

	"tenantset.dev/tenantset/internal/audit"
)

// sarifLog and the types below it are the few fields of SARIF that audit fills, too few to need a library.
type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results     []sarifResult     `json:"results"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
}

// sarifInvocation says what was not audited.
type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   audit.Severity `json:"level"`
	Message sarifText      `json:"message"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Description   sarifText `json:"shortDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level audit.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID       string             `json:"ruleId"`
	RuleIndex    int                `json:"ruleIndex"`
	Level        audit.Severity     `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    []sarifLocation    `json:"locations"`
	Related      []sarifLocation    `json:"relatedLocations,omitempty"`
	Count        int                `json:"occurrenceCount,omitempty"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation,omitzero"`
	Logical [1]struct {
		Name string `json:"fullyQualifiedName"`
	} `json:"logicalLocations"`
}

type sarifSuppression struct {
	Kind          string `json:"kind"`
	Justification string `json:"justification"`
}

// SARIF writes the report in SARIF 2.1.0, which code hosts show beside the lines.
func SARIF(out io.Writer, report audit.Report) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "tenantset"
	indexes := map[string]int{}
	for i, rule := range audit.Rules() {
		described := sarifRule{ID: rule.ID, Description: sarifText{rule.Summary}, Help: sarifText{rule.Remedy}}
		described.Configuration.Level = rule.Severity
		indexes[rule.ID], driver.Rules = i, append(driver.Rules, described)
	}
	for _, finding := range report.Findings {
		result := sarifResult{
			RuleID: finding.Rule, RuleIndex: indexes[finding.Rule], Level: finding.Severity,
			Message:   sarifText{finding.Text() + "; " + finding.Remedy},
			Locations: []sarifLocation{locationOf(finding.File, finding.Line, finding.Object)},
		}
		for _, other := range finding.Others {
			result.Related = append(result.Related, locationOf(other.File, other.Line, other.Object))
			result.Count = finding.Count
		}
		if finding.Intended != "" {
			result.Message.Text = finding.Text() + "; intended: " + finding.Intended
		}
		if finding.Waiver != "" {
			result.Suppressions = []sarifSuppression{{Kind: "external", Justification: finding.Waiver}}
		}
		run.Results = append(run.Results, result)
	}
	var notifications []sarifNotification
	for _, line := range unseenLines(report.Unseen, len(report.NotBuilt)) {
		notifications = append(notifications, sarifNotification{audit.Warning, sarifText{line}})
	}
	if notifications != nil {
		run.Invocations = []sarifInvocation{{Successful: true, Notifications: notifications}}
	}
	return writeIndented(out,
		sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

func locationOf(file string, line int, object string) sarifLocation {
	var location sarifLocation
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
	}
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri.String(), line
	location.Logical[0].Name = object
	return location
}
