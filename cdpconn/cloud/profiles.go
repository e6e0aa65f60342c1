package cloud

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

const (
	profilesPerPage = 100
	maxProfilePages = 100
)

// findProfile returns the id of the one stored profile with the order's name.
func (o Order) findProfile(ctx context.Context, p provider) (string, error) {
	var ids []string
	for page, more := 1, true; more && page <= maxProfilePages; page++ {
		var reply struct {
			Items []struct {
				ID   string `json:"id"`
				Name string `json:"name"`
			} `json:"items"`
		}
		_, data, err := o.send(ctx, p, http.MethodGet, fmt.Sprintf(p.profilesPath, profilesPerPage, page), nil)
		if err != nil {
			return "", err
		}
		_ = json.Unmarshal(data, &reply) // An unreadable list holds no such profile.
		for _, item := range reply.Items {
			if item.Name == o.ProfileName {
				ids = append(ids, item.ID)
			}
		}
		more = len(reply.Items) == profilesPerPage
	}
	if len(ids) != 1 {
		return "", fault.New(fault.Usage, "%s has %d profiles called %q", p.name, len(ids), o.ProfileName).WithHint("give --profile-id instead")
	}
	return ids[0], nil
}
