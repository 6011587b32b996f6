#include <stdlib.h>
#include <string.h>

#include "executor/helpers/containers/filter.h"
#include "executor/lib/host/subids.h"
#include "tests/unit/unit.h"

#define CREATE "/v1.41/containers/create"
#define LIBPOD_CREATE "/v4.3.1/libpod/containers/create"

static char *describe(const struct judgement *judgement, const struct buffer *body)
{
	json_auto_t *notes =
		json_pack("[OOO]", judgement->record, judgement->warnings, judgement->questions);
	AUTO_FREE char *text = json_dumps(notes, JSON_COMPACT);

	return format("%s %s\n%s%s%s", judgement->request->target, buffer_text(body),
		      buffer_text(&judgement->filter->hosts),
		      buffer_text(&judgement->filter->labels), text);
}

/* "refused: WHY", or "TARGET BODY" for the engine, the hosts, the labels and the filter's notes. */
static char *outcome(const char *method, const char *target, const char *text)
{
	struct filter filter = { .builds = true, .root = -1, .hosts_path = "/own/hosts" };
	struct judgement judgement;
	struct http_head request = { .method = method };
	AUTO_BUFFER struct buffer body = { 0 };
	char *result;

	filter_begin(&filter);
	json_array_append_new(filter.shared, json_string("/project"));
	json_array_append_new(filter.shared, json_string("/etc"));
	json_array_append_new(filter.shared, json_string("/own/granted"));
	json_array_append_new(filter.own, json_string("/own"));
	json_array_append_new(filter.own, json_string("/etc/containers"));
	http_set_target(&request, target);
	/* The cases are written with ' for ". */
	for (const char *c = text; *c; c++)
		buffer_add(&body, *c == '\'' ? "\"" : c, 1);
	judgement_begin(&judgement, &filter);
	result = judge_head(&judgement, &request) && judge_body(&judgement, &body)
			 ? describe(&judgement, &body)
			 : format("refused: %s", judgement.refusal);
	judgement_end(&judgement);
	for (char *quote; (quote = strchr(result, '"'));)
		*quote = '\'';
	http_head_clear(&request);
	filter_end(&filter);
	return result;
}

static bool gives(const char *method, const char *target, const char *body, const char *part)
{
	AUTO_FREE char *result = outcome(method, target, body);

	return strncmp(result, "refused", 7) != 0 && strstr(result, part);
}

static bool refuses(const char *method, const char *target, const char *body)
{
	AUTO_FREE char *result = outcome(method, target, body);

	return strncmp(result, "refused", 7) == 0;
}

/* `body` has one %s. It passes with `good` there, and is refused with `bad`. */
static bool tells_apart(const char *target, const char *body, const char *good, const char *bad)
{
	AUTO_FREE char *one = format(body, good), *other = format(body, bad);

	return !refuses("POST", target, one) && refuses("POST", target, other);
}

static bool host_setting(const char *good, const char *bad)
{
	return tells_apart(CREATE, "{'Image':'box','HostConfig':{%s}}", good, bad);
}

static bool libpod_setting(const char *good, const char *bad)
{
	return tells_apart(LIBPOD_CREATE, "{'image':'box',%s}", good, bad);
}

static bool parameter(const char *target, const char *good, const char *bad)
{
	AUTO_FREE char *one = format("%s%s", target, good), *other = format("%s%s", target, bad);

	return !refuses("POST", one, "") && refuses("POST", other, "");
}

TEST(only_listed_requests_pass)
{
	CU_ASSERT(gives("GET", "/containers/a/json", "", "/containers/a/json "));
	CU_ASSERT(refuses("PUT", "/containers/a/json", ""));
	CU_ASSERT(refuses("GET", "/containers/../json", ""));
	CU_ASSERT(refuses("GET", "/containers/a%2Fb/logs", ""));
	CU_ASSERT(gives("GET", "/containers/a/b:1/json", "", "/containers/a%2Fb:1/json "));
	CU_ASSERT(refuses("GET", "/containers/a%00/json", ""));
	CU_ASSERT(refuses("POST", "/v1.41/libpod/pods/create", "{}"));
	CU_ASSERT(refuses("POST", "/libpod/containers/a/mount", ""));
	CU_ASSERT(gives("GET", "/images/a.test/b:1/json", "", "/images/a.test%2Fb:1/json "));
	CU_ASSERT(refuses("GET", "/images/a/../../secrets/json", ""));
}

TEST(a_version_does_not_hide_the_libpod_api)
{
	CU_ASSERT(tells_apart("/v1.41/libpod/containers/create", "{'%s':'box'}", "image", "Image"));
}

TEST(keys_are_exact_and_empty_ones_are_dropped)
{
	CU_ASSERT(gives("POST", CREATE, "{'Image':'a','Novel':{'a':[0,null,'']}}",
			" {'Image':'a','HostConfig':{'NetworkMode':'host'}}"));
	CU_ASSERT(tells_apart(CREATE, "{'%s':{'a':'b'}}", "Labels", "Label\\u017f"));
	CU_ASSERT(tells_apart(CREATE, "{'Image':'a','%s':'b'}", "User", "Image"));
	CU_ASSERT(tells_apart(CREATE, "{'HostConfig':%s}", "{'Init':true}", "[{'Init':true}]"));
	CU_ASSERT(tells_apart(CREATE, "{'Labels':{'a':%s}}", "'b'", "{'c':'d'}"));
	CU_ASSERT(tells_apart("/containers/a/exec", "{'Privileged':%s}", "false", "true"));
	CU_ASSERT(tells_apart("/containers/a/start", "%s", "null", "{'Binds':['/:/x']}"));
}

TEST(docker_options_that_widen_are_refused)
{
	CU_ASSERT(host_setting("'Privileged':false", "'Privileged':true"));
	CU_ASSERT(host_setting("'CapDrop':['ALL']", "'CapAdd':['ALL']"));
	CU_ASSERT(host_setting("'MaskedPaths':null", "'MaskedPaths':[]"));
	CU_ASSERT(host_setting("'SecurityOpt':['no-new-privileges']",
			       "'SecurityOpt':['no-new-privileges','unmask=ALL']"));
	CU_ASSERT(host_setting("'IpcMode':'private'", "'IpcMode':'host'"));
	CU_ASSERT(host_setting("'NetworkMode':'none'", "'NetworkMode':'ns:/proc/1/ns/net'"));
	CU_ASSERT(host_setting("'LogConfig':{'Type':'none'}",
			       "'LogConfig':{'Config':{'path':'/a'}}"));
}

TEST(libpod_options_that_widen_are_refused)
{
	CU_ASSERT(libpod_setting("'privileged':false", "'privileged':true"));
	CU_ASSERT(libpod_setting("'rootfs':''", "'rootfs':'/own'"));
	CU_ASSERT(libpod_setting("'pidns':{'nsmode':'private'}", "'pidns':{'nsmode':'host'}"));
	CU_ASSERT(libpod_setting("'annotations':{}", "'annotations':{'run.oci.handler':'a'}"));
	CU_ASSERT(
		libpod_setting("'log_configuration':{}", "'log_configuration':{'path':'/own/a'}"));
}

TEST(what_would_be_ignored_is_refused)
{
	CU_ASSERT(host_setting("'PortBindings':{'53/udp':[{'HostPort':'53'}]}",
			       "'PortBindings':{'53/udp':[{'HostPort':'54'}]}"));
	CU_ASSERT(refuses("POST", "/networks/a/disconnect", "{'Container':'b'}"));
	CU_ASSERT(!refuses("GET", "/containers/json?filters={\"label\":[\"a\"]}", ""));
	CU_ASSERT(refuses("GET", "/containers/json?filters={\"network\":[\"a\"]}", ""));
	CU_ASSERT(tells_apart("/networks/create", "{'Name':'a','Internal':%s}", "false", "true"));
	CU_ASSERT(parameter("/build?memory=", "0", "1000000"));
	CU_ASSERT(refuses("GET", "/libpod/containers/a/top", ""));
}

TEST(a_bind_stays_within_the_grants)
{
	static const char *const outside[] = { "/",
					       "/own",
					       "/own/a",
					       "/etc",
					       "/etc/containers/a",
					       "/projects",
					       "/project/../own",
					       "../own" };

	for (size_t i = 0; i < ARRAY_LEN(outside); i++) {
		CU_ASSERT(tells_apart(CREATE, "{'HostConfig':{'Binds':['%s:/x']}}",
				      "/own/granted/a", outside[i]));
		CU_ASSERT(tells_apart(CREATE,
				      "{'HostConfig':{'Mounts':[{'Type':'bind','Source':'%s'}]}}",
				      "/etc/hosts", outside[i]));
		CU_ASSERT(tells_apart(LIBPOD_CREATE, "{'mounts':[{'type':'bind','source':'%s'}]}",
				      "/project", outside[i]));
	}
}

TEST(a_bind_cannot_be_spelled_as_something_else)
{
	CU_ASSERT(tells_apart(CREATE, "{'Volumes':{'%s':{}}}", "/x", "/own:/x"));
	CU_ASSERT(tells_apart(CREATE, "{'HostConfig':{'Mounts':[{'Type':'volume','Target':'%s'}]}}",
			      "/x", "/x,type=bind,source=/own"));
	CU_ASSERT(host_setting("'Binds':['/project:/x:ro']",
			       "'Binds':['/project:/x:O,upperdir=/own']"));
	CU_ASSERT(tells_apart("/volumes/create", "{'Name':'a','DriverOpts':%s}", "{}",
			      "{'type':'none','o':'bind','device':'/own'}"));
	CU_ASSERT(gives("POST", LIBPOD_CREATE,
			"{'mounts':[{'type':'tmpfs','source':'/own','options':['bind']}]}",
			"'source':'tmpfs'"));
	CU_ASSERT(parameter("/libpod/images/pull?reference=", "a.test:5000/b", "dir:/own"));
	CU_ASSERT(parameter("/images/create?fromSrc=", "-", "/own/a.tar"));
	CU_ASSERT(parameter("/build?t=", "a:1", "oci:/own/a"));
	CU_ASSERT(parameter("/build?t=a&", "volume=", "Volume=/own:/x"));
}

TEST(a_query_is_written_anew)
{
	CU_ASSERT(
		gives("POST", "/containers/a/wait?condition=removed", "", "?condition=next-exit "));
	CU_ASSERT(gives("POST", "/build?t=a;volume=/own&&x", "", "/build?t=a%3Bvolume%3D%2Fown "));
	CU_ASSERT(parameter("/images/create?fromSrc=-&", "fromSrc=-", "fromSrc=/own"));
}

TEST(a_login_in_a_query_is_dropped)
{
	CU_ASSERT(gives("POST", "/libpod/images/pull?authfile=a&password=b&reference=c&username=d",
			"", "/pull?reference=c "));
	CU_ASSERT(gives("POST", "/libpod/images/a/push?password=b&username=d", "", "/push "));
	CU_ASSERT(gives("GET", "/libpod/images/search?authfile=a&term=b", "", "/search?term=b "));
}

TEST(podman_spells_parameters_in_lower_case)
{
	CU_ASSERT(gives("GET", "/libpod/images/search?listtags=true", "", "?listtags=true "));
	CU_ASSERT(gives("GET", "/libpod/images/export?ociacceptuncompressedlayers=true", "",
			"layers=true "));
}

TEST(a_parameter_that_only_looks_unset_is_kept)
{
	CU_ASSERT(gives("POST", CREATE "?name=0", "", "?name=0 "));
	CU_ASSERT(gives("POST", "/build?t=&t=null&ulimits=null", "", "/build?t=null "));
	CU_ASSERT(gives("POST", "/libpod/build?skipunusedstages=0&tlsVerify=false", "",
			"?skipunusedstages=0&tlsVerify=false "));
}

TEST(a_newer_podman_builds_with_its_defaults)
{
	CU_ASSERT(gives("POST",
			"/libpod/build?createdannotation=1&inheritannotations=1&inheritlabels=0&"
			"retry=3&retry-delay=2s",
			"", "&inheritlabels=0&retry=3&retry-delay=2s "));
}

TEST(a_build_is_not_offered_the_network_that_was_refused)
{
	AUTO_FREE char *result = outcome("POST", "/build?networkmode=none", "");

	CU_ASSERT_PTR_NOT_NULL(strstr(result, "and the sandbox's network; leave it out"));
}

TEST(a_health_check_keeps_its_words)
{
	CU_ASSERT(gives("POST", CREATE, "{'Healthcheck':{'Test':['CMD','a','b']}}",
			"{'Test':['CMD','a','b']}"));
	CU_ASSERT(gives("POST", CREATE, "{'Healthcheck':{'Test':['CMD','a b','$c\\u0027']}}",
			"['CMD-SHELL','exec 'a b' '$c'\\\\'''']"));
	CU_ASSERT(tells_apart(CREATE, "{'Healthcheck':{'Interval':%s}}", "0", "5"));
	CU_ASSERT(tells_apart(CREATE, "{'Healthcheck':{'Test':[%s]}}", "'NONE'", "1"));
	CU_ASSERT(libpod_setting("'healthconfig':{'Test':['NONE']}",
				 "'healthconfig':{'Test':['NONE'],'test':['a']}"));
}

TEST(a_health_check_is_timed_as_docker_does)
{
	json_auto_t *record =
		json_pack("{ss s{sI sI}}", "health", "starting", "check", "StartPeriod",
			  (json_int_t)60e9, "Timeout", (json_int_t)1e9);

	CU_ASSERT_EQUAL(health_pause(record, 0), 5000);
	CU_ASSERT_EQUAL(health_pause(record, 60000), 30000);
	CU_ASSERT_EQUAL(health_patience(record, 50000), 10000 + 3 * 1000 + 2 * 30000);
	set_member(record, "health", json_string("healthy"));
	CU_ASSERT_EQUAL(health_pause(record, 0), 30000);
}

TEST(only_a_capability_that_containers_have_can_be_added)
{
	CU_ASSERT(host_setting("'CapAdd':['chown','CAP_SETUID']",
			       "'CapAdd':['chown','CAP_SYS_ADMIN']"));
	CU_ASSERT(host_setting("'CapAdd':['KILL']", "'CapAdd':['KILL,NET_ADMIN']"));
	CU_ASSERT(libpod_setting("'cap_add':['KILL']", "'cap_add':'all'"));
}

TEST(a_published_port_is_the_filters_affair)
{
	const char *any = "{'HostConfig':{'PortBindings':{'80/tcp':[{'HostPort':'0'}]}}}";

	CU_ASSERT(gives("POST", CREATE, any, " {'HostConfig':{'NetworkMode':'host'}}"));
	CU_ASSERT(gives("POST", CREATE, any, "'PrivatePort':80,'PublicPort':80"));
	CU_ASSERT(gives("POST", LIBPOD_CREATE,
			"{'portmappings':[{'host_port':90,'container_port':80,'range':2}]}",
			"'PrivatePort':81,'PublicPort':91"));
	CU_ASSERT(tells_apart(CREATE,
			      "{'HostConfig':{'PortBindings':{'80/tcp':[{'HostIp':'%s'}]}}}",
			      "127.0.0.1", "10.0.0.1"));
	CU_ASSERT(libpod_setting("'portmappings':[{'container_port':65535}]",
				 "'portmappings':[{'container_port':65535,'range':2}]"));
}

TEST(a_limit_that_needs_cgroups_is_dropped_with_a_warning)
{
	const char *body = "{'HostConfig':{'Memory':1000000,'PidsLimit':-1}}";

	CU_ASSERT(gives("POST", CREATE, body, " {'HostConfig':{'NetworkMode':'host'}}"));
	CU_ASSERT(gives("POST", CREATE, body,
			"['snug: the limit Memory is not enforced: the engine has no cgroups']"));
}

TEST(no_limit_is_a_number_like_any_other)
{
	CU_ASSERT(gives(
		"POST", LIBPOD_CREATE,
		"{'name':'\\'9223372036854775806','r_limits':[{'type':'as','hard':18446744073709551615}]}",
		"'\\'9223372036854775806','r_limits':[{'type':'as','hard':18446744073709551615}"));
}

TEST(what_dockerode_says_twice_is_judged_once)
{
	CU_ASSERT(gives("POST", CREATE "?Image=a&name=b&HostConfig={\"Privileged\":true}",
			"{'Image':'a','name':'c'}",
			"/create?name=b {'Image':'a','HostConfig':{'NetworkMode':'host'}}"));
	CU_ASSERT(tells_apart("/containers/a/stop?t=1", "{'%s':1}", "t", "Privileged"));
	CU_ASSERT(parameter(CREATE "?", "Cmd=a", "Privileged=true"));
}

TEST(a_commit_names_an_image_and_no_path)
{
	CU_ASSERT(parameter("/commit?container=a&", "repo=b", "repo=dir:/own"));
	CU_ASSERT(parameter("/commit?container=a&repo=dir&", "tag=1", "tag=/own"));
}

TEST(a_name_stays_within_the_filters_question)
{
	CU_ASSERT(gives("POST", "/networks/n/connect", "{'Container':'a/../b?c d'}",
			"'target':'/containers/a%2F..%2Fb%3Fc%20d/json'"));
}

TEST(the_file_for_a_containers_id_is_the_clients_affair)
{
	CU_ASSERT(gives("POST", LIBPOD_CREATE,
			"{'annotations':{'io.podman.annotations.cid-file':'/own/a'}}",
			"'annotations':{}"));
}

TEST(podman_has_two_keys_for_a_volumes_labels)
{
	CU_ASSERT(gives("POST", "/libpod/volumes/create",
			"{'Name':'v','Label':{'a':'b','c':'d'},'Labels':{'c':'e'}}",
			"'labels':' --label=a=b --label=c=e'"));
}

TEST(a_form_cannot_bring_more_parameters)
{
	struct filter filter = { .builds = true };
	struct http_head request = { .method = "POST" };

	http_set_target(&request, "/build");
	http_add_header(&request, "Content-Type", "application/x-www-form-urlencoded");
	http_add_header(&request, "X-Registry-Config", "e30=");
	CU_ASSERT_TRUE_FATAL(judge_head(&(struct judgement){ .filter = &filter }, &request));
	CU_ASSERT_STRING_EQUAL(http_header(&request, "Content-Type"), "application/x-tar");
	CU_ASSERT_STRING_EQUAL(http_header(&request, "X-Registry-Config"), "e30=");
	http_head_clear(&request);
}

TEST(names_and_labels_stay_text)
{
	const char *aliased = "{'HostConfig':{'NetworkMode':'n'},"
			      "'NetworkingConfig':{'EndpointsConfig':{'n':{'Aliases':['%s']}}}}";
	AUTO_FREE char *body = format(aliased, "db");

	CU_ASSERT(gives("POST", CREATE "?name=web", body, "127.0.0.1 db\n127.0.0.1 web\n"));
	CU_ASSERT(tells_apart(CREATE, aliased, "db", "db\\n10.0.0.1 bank"));
	CU_ASSERT(gives("POST", "/volumes/create",
			"{'Name':'v','Labels':{'a':'b --opt=device=/own','c':'d'}}",
			"'labels':' --label=c=d'"));
}

TEST(a_file_of_subordinate_ids_is_read_past_bad_lines)
{
	char text[] = "#a:1:2\nb:1\nc:-1:5\nd:1:0\ne:1:99999999999\n\nann:100000:65536",
	     *rest = text;
	struct id_range range;

	CU_ASSERT_STRING_EQUAL(subids_next(&rest, &range), "ann");
	CU_ASSERT(range.first == 100000 && range.count == 65536);
	CU_ASSERT_PTR_NULL(subids_next(&rest, &range));
}
