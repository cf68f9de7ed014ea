package etcd

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Admin is the credentials of an etcd user with the root role.
type Admin struct {
	// roots is nil for the system's CAs.
	roots              *x509.CertPool
	certificate        *tls.Certificate
	username, password string
}

// String is who etcd takes the admin for: a password wins over a certificate.
// It also keeps the password out of anything that formats an Admin.
func (a Admin) String() string {
	if a.username == "" && a.certificate != nil {
		return a.certificate.Leaf.Subject.CommonName
	}
	return a.username
}

// ReadAdmin reads a folder laid out as the mounted admin Secret is: ca.crt, and
// tls.crt with tls.key, or username with password, or both pairs.
func ReadAdmin(dir string) (Admin, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return Admin{}, fmt.Errorf("reading the admin credentials: %w", err)
	}
	files := map[string][]byte{}
	for _, name := range []string{"ca.crt", "tls.crt", "tls.key", "username", "password"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Admin{}, fmt.Errorf("reading the admin credentials: %w", err)
		}
		files[name] = data
	}
	admin, err := parseAdmin(files)
	if err != nil {
		return Admin{}, fmt.Errorf("the admin credentials in %s: %w", dir, err)
	}
	return admin, nil
}

func parseAdmin(files map[string][]byte) (Admin, error) {
	// People make these two files with echo, which adds a line end.
	admin := Admin{
		username: strings.TrimRight(string(files["username"]), "\r\n"),
		password: strings.TrimRight(string(files["password"]), "\r\n"),
	}
	if (admin.username == "") != (admin.password == "") {
		return Admin{}, errors.New("username and password go together, and one is missing or empty")
	}
	if ca := files["ca.crt"]; len(ca) > 0 {
		admin.roots = x509.NewCertPool()
		if !admin.roots.AppendCertsFromPEM(ca) {
			return Admin{}, errors.New("ca.crt holds no PEM certificate")
		}
	}
	if len(files["tls.crt"])+len(files["tls.key"]) == 0 {
		if admin.username == "" {
			return Admin{}, errors.New("there is neither tls.crt with tls.key nor username with password")
		}
		return admin, nil
	}
	certificate, err := tls.X509KeyPair(files["tls.crt"], files["tls.key"])
	if err != nil {
		return Admin{}, fmt.Errorf("tls.crt and tls.key are no key pair: %w", err)
	}
	if expiry := certificate.Leaf.NotAfter; time.Now().After(expiry) {
		return Admin{}, fmt.Errorf("the certificate in tls.crt expired on %s; renew it", expiry.UTC().Format(time.RFC3339))
	}
	admin.certificate = &certificate
	return admin, nil
}

// ReadPassword reads a tenant's password. ModelMesh sends the stored value byte
// for byte, so a line end is refused rather than dropped on one side only.
func ReadPassword(path string) (string, error) {
	data, err := os.ReadFile(path)
	switch password := string(data); {
	case err != nil:
		return "", fmt.Errorf("reading the password: %w", err)
	case password == "":
		return "", fmt.Errorf("the password in %s is empty", path)
	case strings.HasSuffix(password, "\n"):
		return "", fmt.Errorf(
			"the password in %s ends with a line end, which would become part of it; store it without, as printf %%s does", path)
	case len(password) > longestPassword:
		return "", fmt.Errorf("the password in %s is longer than the %d bytes that etcd can hash", path, longestPassword)
	default:
		return password, nil
	}
}

// longestPassword is bcrypt's limit.
const longestPassword = 72
