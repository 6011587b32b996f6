/* Maven and Gradle. */
#include "executor/helpers/packages/packages.h"

static const struct table maven = {
	.places = "mirrors.mirror.url *repository.url",
	.secret = "servers.server.configuration.*",
	.carried = "active-profiles.* interactive-mode mirrors.* offline plugin-groups.* "
		   "*plugin-repositories.* profiles.profile.activation.* profiles.profile.id "
		   "profiles.profile.repositories.* repositories.* servers.server.id",
	.network = "proxies.proxy.host",
	.announced = "local-repository profiles.profile.properties.*",
};

/* These hold options for the JVM or for the tool, and a password may be among them. */
static const struct table options = {
	.announced = "gradle-opts java-opts java-tool-options jdk-java-options maven-args "
		     "maven-opts org-gradle-project-*",
};

static const struct source maven_sources[] = {
	{ &maven, "/etc/maven/settings.xml", .format = &xml_format },
	{ &maven, "{home}/.m2/settings.xml", .format = &xml_format },
	{ &options, .variables = "MAVEN_ JAVA_ JDK_JAVA_OPTIONS" },
	{ 0 },
};

const struct tool maven_tool = { "maven", maven_sources, "java mvn", .scripts = "{home}/.mavenrc" };

static const struct table gradle = {
	.secret = "android.injected.* *passw* *secret* *token*",
	.carried =
		"android.* kotlin.code.style kotlin.incremental org.gradle.caching* "
		"org.gradle.configuration-cache* org.gradle.configureondemand org.gradle.console "
		"org.gradle.continue org.gradle.daemon* org.gradle.dependency.verification* "
		"org.gradle.java.installations.auto-* org.gradle.logging.* org.gradle.parallel "
		"org.gradle.priority org.gradle.vfs.* org.gradle.warning.mode org.gradle.welcome "
		"org.gradle.workers.max",
	.places = "org.gradle.java.home org.gradle.java.installations.paths",
	.network = "systemprop.*.proxyhost systemprop.javax.net.ssl.truststore",
	.announced = "org.gradle.jvmargs",
};

static const struct source gradle_sources[] = {
	{ &gradle, "{home}/.gradle/gradle.properties", "$GRADLE_USER_HOME/gradle.properties",
	  .format = &properties_format },
	{ &options, .variables = "GRADLE_ ORG_GRADLE_PROJECT_" },
	{ 0 },
};

/* A registry for all projects can be named only in an init script. */
const struct tool gradle_tool = {
	"gradle",
	gradle_sources,
	"gradle",
	.scripts =
		"{home}/.gradle/init.gradle {home}/.gradle/init.gradle.kts {home}/.gradle/init.d/* "
		"$GRADLE_USER_HOME/init.gradle $GRADLE_USER_HOME/init.gradle.kts "
		"$GRADLE_USER_HOME/init.d/*",
	.project_files = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
};
