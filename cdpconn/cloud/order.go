package cloud

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// defaultLifetime is when the provider ends a browser that nothing else has stopped.
// Every provider's free plan allows it.
const defaultLifetime = 15 * time.Minute

// Order says what to rent, and from whom. It is also the config file's "cloud" section.
type Order struct {
	Provider string `json:"provider,omitzero"`
	// API replaces the provider's base URL, for a self-hosted service.
	API     string `json:"api,omitzero"`
	Key     string `json:"key,omitzero"`
	Project string `json:"project,omitzero"`
	// Minutes is the browser's longest life.
	Minutes      int    `json:"minutes,omitzero"`
	ProfileID    string `json:"profileId,omitzero"`
	ProfileName  string `json:"profileName,omitzero"`
	ProxyCountry string `json:"proxyCountry,omitzero"`
	// NoKeepAlive lets the provider end the browser when the socket drops.
	NoKeepAlive bool `json:"noKeepAlive,omitzero"`
}

// Variables lists the environment variables that Complete reads.
func Variables() []string {
	names := []string{"BEXEC_PROVIDER", "BEXEC_CLOUD_API", "BROWSERBASE_PROJECT_ID",
		"BROWSER_CONTROL_CLOUD_PROVIDER", "BROWSER_CONTROL_CLOUD_API", "BROWSER_CONTROL_CLOUD_API_KEY"}
	for _, p := range providers() {
		names = append(names, p.keyVariable)
	}
	return names
}

// Complete fills o in from the environment, then from the config's order, and checks it.
// With no provider named, it takes the only one whose key is set.
func (o Order) Complete(getenv func(string) string, config Order) (Order, error) {
	p, err := chooseProvider(cmp.Or(o.Provider, getenv("BEXEC_PROVIDER"), getenv("BROWSER_CONTROL_CLOUD_PROVIDER"), config.Provider), getenv)
	if err != nil {
		return o, err
	}
	if named, _ := findProvider(config.Provider); config.Provider != "" && named.name != p.name {
		config = Order{Minutes: config.Minutes} // One provider's key and address must never go to another.
	}
	o.Provider = p.name
	o.API = strings.TrimSuffix(cmp.Or(o.API, getenv("BEXEC_CLOUD_API"), getenv("BROWSER_CONTROL_CLOUD_API"), config.API, p.api), "/")
	o.Key = strings.TrimSpace(cmp.Or(o.Key, getenv(p.keyVariable), getenv("BROWSER_CONTROL_CLOUD_API_KEY"), config.Key))
	o.Project = cmp.Or(o.Project, getenv("BROWSERBASE_PROJECT_ID"), config.Project)
	o.Minutes = cmp.Or(o.Minutes, config.Minutes, int(defaultLifetime.Minutes()))
	if o.ProfileID == "" && o.ProfileName == "" {
		o.ProfileID, o.ProfileName = config.ProfileID, config.ProfileName
	}
	o.ProxyCountry = cmp.Or(o.ProxyCountry, config.ProxyCountry)
	o.NoKeepAlive = o.NoKeepAlive || config.NoKeepAlive
	return o, o.check(p)
}

func chooseProvider(name string, getenv func(string) string) (provider, error) {
	if name != "" {
		return findProvider(name)
	}
	var keyed []provider
	var variables []string
	for _, p := range providers() {
		variables = append(variables, p.keyVariable)
		if getenv(p.keyVariable) != "" {
			keyed = append(keyed, p)
		}
	}
	switch len(keyed) {
	case 0:
		return provider{}, needKey("a cloud provider", "one of "+strings.Join(variables, ", "))
	case 1:
		return keyed[0], nil
	}
	return provider{}, fault.New(fault.Usage, "the keys of %d cloud providers are set, and none is chosen", len(keyed)).
		WithHint("add --provider %s, or set BEXEC_PROVIDER", keyed[0].name)
}

func needKey(provider, variable string) error {
	err := fault.New(fault.NeedsUser, "no API key is set for %s", provider).WithHint("set %s", variable)
	err.UserPrompt = "Please put your API key for " + provider + " in " + variable + "."
	return err
}

func (o Order) check(p provider) error {
	switch {
	case o.Key == "":
		return needKey(p.name, p.keyVariable)
	case !keepsKeyPrivate(o.API):
		return fault.New(fault.Usage, "the cloud API's address must be https, or http on this machine").WithHint("correct BEXEC_CLOUD_API or the config's cloud.api")
	case o.Minutes < 1 || o.Minutes > p.longest:
		return fault.New(fault.Usage, "a browser at %s lives for 1 to %d minutes, not %d", p.name, p.longest, o.Minutes)
	case o.ProfileName != "" && (p.profilesPath == "" || o.ProfileID != ""):
		return fault.New(fault.Usage, "--profile-name works only at browser-use, and not with --profile-id").WithHint("give --profile-id alone")
	case o.ProxyCountry != "" && len(o.ProxyCountry) != 2:
		return fault.New(fault.Usage, "%q is not a country's code", o.ProxyCountry).WithHint("give two letters, such as de")
	}
	return nil
}

func keepsKeyPrivate(api string) bool {
	u, err := url.Parse(api)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http" && cdpconn.IsThisMachine(u.Hostname()))
}
