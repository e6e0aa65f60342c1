package cloud

import (
	"testing"

	"bexec/internal/fault"
)

type env map[string]string

func (e env) get(name string) string { return e[name] }

func TestCompleteTakesTheOnlyProviderWithAKey(t *testing.T) {
	o, err := Order{}.Complete(env{"STEEL_API_KEY": " k\n"}.get, Order{})
	if want := (Order{Provider: "steel", API: "https://api.steel.dev/v1", Key: "k", Minutes: 15}); err != nil || o != want {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestCompleteKeepsOneProvidersSettingsFromAnother(t *testing.T) {
	config := Order{Provider: "steel", API: "https://steel.test", Key: "steel-key"}
	o, err := Order{Provider: "Browser_Use"}.Complete(env{"BROWSER_USE_API_KEY": "k"}.get, config)
	if err != nil || o.API == config.API || o.Key != "k" {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestCompleteRefuses(t *testing.T) {
	steel := env{"STEEL_API_KEY": "k"}
	for name, c := range map[string]struct {
		order Order
		env   env
		want  fault.Kind
	}{
		"no key":              {Order{}, env{}, fault.NeedsUser},
		"another's key":       {Order{Provider: "browserbase"}, steel, fault.NeedsUser},
		"two keys":            {Order{}, env{"STEEL_API_KEY": "k", "BROWSERBASE_API_KEY": "k"}, fault.Usage},
		"unknown provider":    {Order{Provider: "steal"}, steel, fault.Usage},
		"key in the clear":    {Order{API: "http://steel.test"}, steel, fault.Usage},
		"negative lifetime":   {Order{Minutes: -1}, steel, fault.Usage},
		"option not on offer": {Order{ProfileName: "work"}, steel, fault.Usage},
		"a country's name":    {Order{ProxyCountry: "Germany"}, steel, fault.Usage},
		"past its limit":      {Order{Minutes: 361}, env{"BROWSERBASE_API_KEY": "k"}, fault.Usage},
	} {
		if _, err := c.order.Complete(c.env.get, Order{}); !fault.Is(err, c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}
