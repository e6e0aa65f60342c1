package contextpack

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The lists hold lower-case globs for one part of a path, with spaces between them.
const (
	notSource = `.git .hg .svn node_modules .venv __pycache__`
	// secretFolders count above the working directory too.
	secretFolders = `.ssh .aws .azure .gnupg .kube .docker .password-store .secrets .bexec .agent-browser`
	secretNames   = secretFolders + ` .env* *.env *.env.* .dev.vars* *token* *secret* *credential* creds creds.json
		password.txt passwords.* passwd shadow *apikey *api?key *apikeys *api?keys *private?key
		id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.ppk *.jks *.keystore *.keytab
		*.kdbx *.gpg *.age *.ovpn *.har *.tfstate* *.tfvars *.tfvars.json .terraformrc kubeconfig *.kubeconfig rclone.conf
		.netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .s3cfg .boto .htpasswd .dockercfg wp-config.php .*_history
		*service?account*.json *serviceaccount*.json auth.json logins.json cookies.txt cookies.json storage?state.json storagestate.json`
	// copyEndings are what a backup, or a note kept as text, adds to a name.
	copyEndings = `~ .bak .backup .old .orig .save .txt`
)

// forbiddenName says why no file at or under this path is packed, or is "". shown is full from the working directory.
func forbiddenName(shown, full string) string {
	switch {
	case hasPart(shown, notSource):
		return "history or dependencies"
	case hasPart(shown, secretNames) || hasPart(filepath.ToSlash(full), secretFolders):
		return "its name suggests a secret"
	}
	return ""
}

func hasPart(name, globs string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	for ending := range strings.FieldsSeq(copyEndings) {
		if original, isCopy := strings.CutSuffix(parts[len(parts)-1], ending); isCopy {
			parts = append(parts, original)
		}
	}
	for glob := range strings.FieldsSeq(globs) {
		if slices.ContainsFunc(parts, func(part string) bool { matches, _ := path.Match(glob, part); return matches }) {
			return true
		}
	}
	return false
}
