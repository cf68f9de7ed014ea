// Command standin fills an operator's pod on the live node, where the operator's real binary is not at hand.
// It reconciles nothing. It answers probes and scrapes on the ports in STANDIN_HTTP_PORTS, and serves an admission
// webhook on those in STANDIN_TLS_PORTS, which denies the objects named "invalid" and admits all others.
//
// As controller-runtime does, it follows a renewed certificate, and on SIGTERM it stops listening at once,
// finishes the calls in progress and exits. It ignores its arguments, which are the real operator's.
package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// certificateFolder is controller-runtime's default.
const certificateFolder = "/tmp/k8s-webhook-server/serving-certs/"

// review is the part of an AdmissionReview that is used here. Kubernetes' own type would make the image much larger.
type review struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Request    *request  `json:"request,omitempty"`
	Response   *response `json:"response,omitempty"`
}

type request struct {
	UID       string `json:"uid"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type response struct {
	UID     string `json:"uid"`
	Allowed bool   `json:"allowed"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /", admit)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	// This is where a Seldon model takes a request, for the tutorial's calls.
	mux.HandleFunc("POST /api/v1.0/predictions", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "a stand-in predicts nothing")
	})
	secure := &http.Server{Handler: mux, TLSConfig: &tls.Config{GetCertificate: mountedCertificate}}
	plain := &http.Server{Handler: mux}

	// The webhook listens first, so that a probe never passes without it.
	serveTLS := func(listener net.Listener) error { return secure.ServeTLS(listener, "", "") }
	if err := listen(ctx, os.Getenv("STANDIN_TLS_PORTS"), serveTLS); err != nil {
		return err
	}
	if err := listen(ctx, os.Getenv("STANDIN_HTTP_PORTS"), plain.Serve); err != nil {
		return err
	}
	<-ctx.Done()
	return errors.Join(secure.Shutdown(context.Background()), plain.Close())
}

func listen(ctx context.Context, ports string, serve func(net.Listener) error) error {
	for port := range strings.FieldsSeq(ports) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", ":"+port)
		if err != nil {
			return err
		}
		go func() {
			if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
				log.Fatal(err)
			}
		}()
	}
	return nil
}

func mountedCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(certificateFolder+"tls.crt", certificateFolder+"tls.key")
	return &certificate, err
}

func admit(w http.ResponseWriter, r *http.Request) {
	var call review
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil || call.Request == nil {
		http.Error(w, "not an AdmissionReview", http.StatusBadRequest)
		return
	}
	log.Printf("asked about %s/%s", call.Request.Namespace, call.Request.Name)
	call.Request, call.Response = nil, &response{UID: call.Request.UID, Allowed: call.Request.Name != "invalid"}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(call); err != nil {
		log.Print(err)
	}
}
