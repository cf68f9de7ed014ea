package format

import (
	"fmt"
	"io"

	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
)

type layerJSON struct {
	Layer   reach.Layer `json:"layer"`
	Outcome string      `json:"outcome"`
	Reason  string      `json:"reason"`
	Object  string      `json:"object,omitempty"`
	Rule    int         `json:"rule,omitempty"`
	File    string      `json:"file,omitempty"`
	Line    int         `json:"line,omitempty"`
}

func layerOf(d reach.Decision) layerJSON {
	layer := layerJSON{Layer: d.Layer, Outcome: d.Outcome.String(), Reason: d.Reason, Rule: d.Rule, Line: d.Line}
	if d.Object != nil {
		layer.Object, layer.File = d.Object.String(), d.Object.File
	}
	return layer
}

// AnswerJSON writes the answer of reach as one object.
func AnswerJSON(out io.Writer, answer reach.Answer) error {
	object := struct {
		Outcome  string      `json:"outcome"`
		Deciding layerJSON   `json:"deciding"`
		Layers   []layerJSON `json:"layers"`
	}{Outcome: answer.Outcome.String(), Deciding: layerOf(answer.Deciding())}
	for _, decision := range answer.Layers {
		object.Layers = append(object.Layers, layerOf(decision))
	}
	return writeIndented(out, object)
}

// AnswerText writes the outcome, the rule that decides it, and then each layer.
func AnswerText(out io.Writer, answer reach.Answer) error {
	call, deciding := answer.Call, layerOf(answer.Deciding())
	reason := diag.Problem{File: deciding.File, Line: deciding.Line, Message: deciding.Reason}
	text := fmt.Appendf(nil, "%s: %s from %s to %s\n%s\n\n", answer.Outcome, call, call.From, call.Target(), reason)
	// Other words than the outcome's, so that a search for "allowed" cannot find a denied call.
	words := map[reach.Outcome]string{reach.Denied: "stops", reach.Unknown: "unsure", reach.Allowed: "passes"}
	for _, decision := range answer.Layers {
		text = fmt.Appendf(text, "  %-13s  %-6s  %s\n", decision.Layer, words[decision.Outcome], decision.Reason)
	}
	_, err := out.Write(text)
	return err
}
