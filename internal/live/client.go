// Package live reads a running cluster. It is the only user of client-go, and it sends nothing but GET requests.
//
// It asks for no Secret's data: Secrets are listed as metadata, and their annotations are dropped on arrival.
// It imports neither the typed clients nor their scheme, which every command would pay for at start-up.
package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"tenantset.dev/tenantset/internal/diag"
)

const (
	// DefaultTimeout is how long one request may take.
	DefaultTimeout = 15 * time.Second
	// maxRequests is how many requests are under way at once.
	maxRequests = 8
	// maxRetries is for a server that asks for patience, or that resets a connection.
	maxRetries = 3
)

// Options choose a cluster as kubectl's flags of the same names do.
type Options struct {
	Kubeconfig, Context string
	// Timeout is for each request. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Client is a connection to an API server that has answered.
type Client struct {
	// Server is its URL, and Version that of Kubernetes, such as v1.33.2.
	Server, Version string

	rest  *rest.RESTClient
	slots chan struct{}
}

// Connect finds the cluster and asks for its version.
func Connect(ctx context.Context, options Options) (*Client, error) {
	config, err := loadConfig(options)
	if err != nil {
		return nil, err
	}
	statuses := runtime.NewScheme()
	metav1.AddToGroupVersion(statuses, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(statuses).WithoutConversion()
	config.UserAgent, config.WarningHandler, config.QPS = "tenantset", rest.NoWarnings{}, -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return timeLimit{next, cmp.Or(options.Timeout, DefaultTimeout)}
	})
	c := &Client{Server: withoutLogin(config.Host), slots: make(chan struct{}, maxRequests)}
	if c.rest, err = rest.UnversionedRESTClientFor(config); err != nil {
		return nil, diag.Problem{Field: "kubeconfig", Message: err.Error(), Remedy: "correct the cluster's or user's entry"}
	}
	var info version.Info
	if err = c.get(ctx, c.rest.Get().AbsPath("/version"), &info); err == nil && info.GitVersion == "" {
		err = errors.New("it is no Kubernetes API server")
	}
	if err != nil {
		remedy := "check the network and the kubeconfig's context, or raise --request-timeout"
		if IsRefusal(err) {
			remedy = "log in again, or choose another user with --context"
		}
		return nil, diag.Problem{Message: fmt.Sprintf("cannot read the cluster at %s: %v", c.Server, err), Remedy: remedy}
	}
	c.Version = info.GitVersion
	return c, nil
}

func withoutLogin(server string) string {
	if parsed, err := url.Parse(server); err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	return server
}

// IsRefusal reports whether the server refused the user, which no waiting will change.
func IsRefusal(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) }

func (c *Client) get(ctx context.Context, request *rest.Request, into any) error {
	c.slots <- struct{}{}
	// client-go would also log an error that it returns.
	result := request.MaxRetries(maxRetries).Do(klog.NewContext(ctx, klog.Logger{}))
	<-c.slots
	err := result.Error()
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	} else if err != nil {
		return err
	}
	body, _ := result.Raw() // Its error is the one above.
	if json.Unmarshal(body, into) != nil {
		// The decoder's message may quote the answer.
		return errors.New("the answer is not the JSON of a Kubernetes API server")
	}
	return nil
}

// timeLimit bounds a request from the dial to its last byte. A deadline on the caller's context would also
// count the time that a person takes to log in through the kubeconfig's credential plugin.
type timeLimit struct {
	next  http.RoundTripper
	limit time.Duration
}

func (t timeLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), t.limit)
	defer cancel()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err == nil {
		var body []byte
		body, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body))
	}
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil && request.Context().Err() == nil:
		return nil, fmt.Errorf("no answer within %v", t.limit)
	}
	return nil, err
}
