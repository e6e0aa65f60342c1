package savedstate

import (
	"testing"
)

func FuzzParseState(f *testing.F) {
	f.Add([]byte(`{"cookies":[{"name":"a","value":"b","domain":".a.test","path":"/","expires":-1,"sameSite":"Lax"}],` +
		`"origins":[{"origin":"https://a.test","localStorage":[{"name":"k","value":"\ud83d"}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := Parse(data, "state.json")
		if err != nil {
			return
		}
		saved, err := state.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Parse(saved, "saved.json"); err != nil || len(again.Cookies) != len(state.Cookies) || len(again.Origins) != len(state.Origins) {
			t.Errorf("%s reads back as %+v, %v", saved, again, err)
		}
	})
}
