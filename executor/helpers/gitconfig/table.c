/* The keys of git-config(1) and git-lfs-config(5). The first rule that matches decides. */
#include "executor/helpers/gitconfig/gitconfig.h"

/* clang-format off */
#define SECRET(pattern) { pattern, TREAT_SECRET }
#define ANNOUNCED(pattern) { pattern, TREAT_ANNOUNCED }
#define UNKNOWN(pattern) { pattern, TREAT_UNKNOWN }
#define CARRIED(pattern) { pattern, TREAT_CARRIED }

const struct setting_rule git_rules[] = {
	SECRET("credential.*"), SECRET("core.askpass"), SECRET("imap.*"), SECRET("sendemail.*smtp*"),
	SECRET("http.*extraheader"), SECRET("http.*cookiefile"), SECRET("http.*sslcert*"),
	SECRET("http.*sslkey*"), SECRET("gitcvs.*dbpass"), SECRET("*.token"), SECRET("*.password"),
	/* What these name has been read already, and must not be read again by path. */
	SECRET("include.*"), ANNOUNCED("includeif.onbranch:*"), SECRET("includeif.*"),

	/* They run a program. */
	ANNOUNCED("core.editor"), ANNOUNCED("sequence.editor"), ANNOUNCED("core.pager"),
	ANNOUNCED("pager.*"), ANNOUNCED("interactive.difffilter"), ANNOUNCED("core.sshcommand"),
	ANNOUNCED("core.gitproxy"), ANNOUNCED("core.alternaterefscommand"), ANNOUNCED("hook.*"),
	ANNOUNCED("filter.*.clean"), ANNOUNCED("filter.*.smudge"), ANNOUNCED("filter.*.process"),
	ANNOUNCED("diff.external"), ANNOUNCED("diff.*.command"), ANNOUNCED("diff.*.textconv"),
	ANNOUNCED("merge.*.driver"), ANNOUNCED("trailer.*.cmd"), ANNOUNCED("trailer.*.command"),
	ANNOUNCED("tar.*.command"), ANNOUNCED("remote.*.uploadpack"), ANNOUNCED("remote.*.receivepack"),
	ANNOUNCED("remote.*.vcs"), ANNOUNCED("gc.recentobjectshook"), ANNOUNCED("lfs.extension.*"),
	ANNOUNCED("lfs.customtransfer.*"), ANNOUNCED("lfs.*standalonetransferagent"),
	/* They need a key, a proxy or a store that the sandbox lacks. */
	ANNOUNCED("commit.gpgsign"), ANNOUNCED("tag.gpgsign"), ANNOUNCED("tag.forcesignannotated"),
	ANNOUNCED("push.gpgsign"), ANNOUNCED("http.*proxy"), ANNOUNCED("remote.*.proxy"),
	ANNOUNCED("http.*sslcainfo"), ANNOUNCED("http.*sslcapath"), ANNOUNCED("http.*pinnedpubkey"),
	ANNOUNCED("http.*curloptresolve"), ANNOUNCED("lfs.storage"),

	/* Only a command that is made to start a tool reads these, and it says what it lacks. */
	UNKNOWN("diff.tool"), UNKNOWN("diff.guitool"), UNKNOWN("merge.tool"), UNKNOWN("merge.guitool"),
	/* See main.c. */
	UNKNOWN("gc.*reflogexpire*"), UNKNOWN("gc.worktreepruneexpire"),

	CARRIED("add.*"), CARRIED("advice.*"), CARRIED("alias.*"), CARRIED("am.*"), CARRIED("apply.*"),
	CARRIED("attr.*"), CARRIED("author.*"), CARRIED("blame.*"), CARRIED("branch.*"),
	CARRIED("checkout.*"), CARRIED("clean.*"), CARRIED("clone.*"), CARRIED("color.*"),
	CARRIED("column.*"), CARRIED("commit.*"), CARRIED("commitgraph.*"), CARRIED("committer.*"),
	CARRIED("diff.*"), CARRIED("feature.*"), CARRIED("fetch.*"), CARRIED("filter.*.required"),
	CARRIED("format.*"), CARRIED("fsck.*"), CARRIED("gc.*"), CARRIED("grep.*"), CARRIED("i18n.*"),
	CARRIED("index.*"), CARRIED("init.*"), CARRIED("interactive.*"), CARRIED("log.*"),
	CARRIED("mailinfo.*"), CARRIED("mailmap.*"), CARRIED("merge.*"), CARRIED("notes.*"),
	CARRIED("pack.*"), CARRIED("pretty.*"), CARRIED("protocol.*"), CARRIED("pull.*"),
	CARRIED("push.*"), CARRIED("rebase.*"), CARRIED("receive.deny*"), CARRIED("receive.fsck*"),
	CARRIED("remote.*"), CARRIED("remotes.*"), CARRIED("repack.*"), CARRIED("rerere.*"),
	CARRIED("revert.*"), CARRIED("showbranch.*"), CARRIED("sparse.*"), CARRIED("splitindex.*"),
	CARRIED("stash.*"), CARRIED("status.*"), CARRIED("submodule.*"), CARRIED("tag.*"),
	CARRIED("tar.umask"), CARRIED("trailer.*"), CARRIED("transfer.*"), CARRIED("url.*insteadof"),
	CARRIED("versionsort.*"), CARRIED("worktree.*"),

	CARRIED("core.abbrev"), CARRIED("core.attributesfile"), CARRIED("core.autocrlf"),
	CARRIED("core.bigfilethreshold"), CARRIED("core.check*"), CARRIED("core.comment*"),
	CARRIED("core.commitgraph"), CARRIED("core.*compression"), CARRIED("core.eol"),
	CARRIED("core.excludesfile"), CARRIED("core.filemode"), CARRIED("core.fsync*"),
	CARRIED("core.hookspath"), CARRIED("core.ignore*"), CARRIED("core.logallrefupdates"),
	CARRIED("core.notesref"), CARRIED("core.protect*"), CARRIED("core.quotepath"),
	CARRIED("core.safecrlf"), CARRIED("core.sharedrepository"), CARRIED("core.splitindex"),
	CARRIED("core.symlinks"), CARRIED("core.trustctime"), CARRIED("core.untrackedcache"),
	CARRIED("core.usereplacerefs"), CARRIED("core.warnambiguousrefs"), CARRIED("core.whitespace"),
	CARRIED("gpg.mintrustlevel"), CARRIED("help.autocorrect"), CARRIED("maintenance.auto"),
	CARRIED("safe.barerepository"), CARRIED("user.useconfigonly"),

	CARRIED("http.*followredirects"), CARRIED("http.*lowspeed*"), CARRIED("http.*postbuffer"),
	CARRIED("http.*sslcipherlist"), CARRIED("http.*version"),
	CARRIED("lfs.url"), CARRIED("lfs.pushurl"), CARRIED("lfs.fetch*"), CARRIED("lfs.prune*"),
	CARRIED("lfs.*locksverify"), CARRIED("lfs.lockignoredfiles"), CARRIED("lfs.setlockablereadonly"),
	CARRIED("lfs.allowincompletepush"), CARRIED("lfs.skipdownloaderrors"),
	CARRIED("lfs.concurrenttransfers"), CARRIED("lfs.transfer.*"), CARRIED("lfs.*timeout"),
	{ 0 },
};

const char *const git_variables[] = {
	"GIT_ALLOW_PROTOCOL", "GIT_ATTR_NOSYSTEM", "GIT_ATTR_SOURCE", "GIT_AUTHOR_DATE",
	"GIT_COMMITTER_DATE", "GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT", "GIT_EXTERNAL_DIFF",
	"GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LFS_SKIP_PUSH", "GIT_LFS_SKIP_SMUDGE",
	"GIT_LITERAL_PATHSPECS", "GIT_NAMESPACE", "GIT_NOGLOB_PATHSPECS", "GIT_NOTES_REF",
	"GIT_NO_REPLACE_OBJECTS", "GIT_PROTOCOL_FROM_USER", "GIT_SEQUENCE_EDITOR", "GIT_SSH",
	"GIT_SSH_COMMAND", "GIT_TEMPLATE_DIR", NULL,
};
/* clang-format on */
