package bundled

import (
	"context"

	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/contextpack"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/pyvalue"
	"bexec/internal/vault"
)

// pack gathers files for a chat site, without bexec's state, the vault's key or any value in the vault.
func pack(ctx context.Context, e *builtins.Env, o contextpack.Options) (*contextpack.Package, error) {
	if err := e.Permit(ctx, "the files to pack", guard.Files); err != nil {
		return nil, err
	}
	access := vault.AccessFor(e.Settings)
	if o.Private = []string{string(e.Settings.Home)}; access.KeyFile != "" {
		o.Private = append(o.Private, access.KeyFile)
	}
	var err error
	if o.Known, err = access.Masker(); err != nil {
		return nil, fault.New(fault.Value, "context.vault-locked: the files cannot be checked for your stored secrets: %v", err).
			WithHint("give the vault's key in BEXEC_VAULT_KEY or BEXEC_VAULT_KEY_FILE")
	}
	return contextpack.Build(ctx, o)
}

// zipNames(data) lists the files of a sound zip.
func zipNames(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var data []byte
	if err := pyvalue.Unpack("zip_names", args, kwargs, "data", &data); err != nil {
		return nil, err
	}
	names, err := contextpack.CheckZip(data)
	if err != nil {
		return nil, fault.From(err, fault.Value)
	}
	return builtins.ResultValue(names)
}
