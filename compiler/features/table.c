/* Every feature's keys, steps and sentences, in their order. A new feature is added here. */
#include "compiler/features/agents/agents.h"
#include "compiler/features/caps/caps.h"
#include "compiler/features/commands/commands.h"
#include "compiler/features/desktop/desktop.h"
#include "compiler/features/engine/engine.h"
#include "compiler/features/git/git.h"
#include "compiler/features/hosts/hosts.h"
#include "compiler/features/identity/identity.h"
#include "compiler/features/keep/keep.h"
#include "compiler/features/moves/moves.h"
#include "compiler/features/network/network.h"
#include "compiler/features/packages/packages.h"
#include "compiler/features/ports/ports.h"
#include "compiler/features/review/review.h"
#include "compiler/features/secrets/secrets.h"
#include "compiler/features/settings/settings.h"
#include "compiler/features/shell/shell.h"
#include "compiler/features/shims/shims.h"
#include "compiler/features/wildcards/wildcards.h"
#include "compiler/lower/keys.h"

/* clang-format off */
const struct key *const key_tables[] = {
	profile_keys,
	frame_keys,
	caps_keys,
	review_keys,
	keep_keys,
	shell_keys,
	desktop_keys,
	network_keys,
	hosts_keys,
	ports_keys,
	identity_keys,
	git_keys,
	settings_keys,
	agents_keys,
	packages_keys,
	secrets_keys,
	engine_keys,
	commands_keys,
	NULL,
};

/* The order is that of the plan's services. A step sees the grants of those before it. */
lowering_step *const lowering_steps[] = {
	lower_base,
	lower_files,
	lower_review,
	lower_keep,
	lower_shell,
	lower_entries,
	lower_network,
	lower_ports,
	lower_hosts,
	lower_git,
	lower_watch,
	lower_wildcards,
	lower_identity,
	lower_agents,
	lower_commands,
	lower_shims,
	lower_desktop,
	lower_engine_client,
	hide_secret_files,
	lower_packages,
	lower_installed,
	lower_system,
	lower_loopback,
	lower_syscalls,
	lower_limits,
	lower_caps,
	lower_mounts,
	lower_layers,
	lower_moves,
	lower_environ,
	lower_engine,
	NULL,
};

describer *const feature_describers[] = {
	describe_network,
	describe_ports,
	describe_hosts,
	describe_git,
	describe_identity,
	describe_agents,
	describe_packages,
	describe_commands,
	describe_shims,
	describe_desktop,
	describe_review,
	describe_keep,
	describe_shell,
	describe_moves,
	describe_wildcards,
	describe_engine,
	describe_caps,
	NULL,
};
/* clang-format on */
