/* A JVM reads no PEM. It is given a store in the format JKS, which every version reads. */
#include <libgen.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <stdlib.h>
#include <string.h>

#include "executor/helpers/gateway/crypto.h"
#include "executor/helpers/gateway/trust/trust.h"
#include "executor/lib/host/hostfile.h"
#include "executor/lib/plan/variables.h"
#include "executor/lib/util/json.h"

#define JKS_MAGIC 0xfeedfeedU
/* Every JDK's store has this password. It protects nothing. */
#define PASSWORD "changeit"
/* The format's checksum covers the password, these words, and the content. */
#define JKS_SALT "Mighty Aphrodite"

enum { JKS_VERSION = 2, JKS_PRIVATE_KEY = 1, JKS_CERTIFICATE = 2, JKS_DATE_BYTES = 8 };

/* Each follows the name of its type. */
static bool read_certificate(struct reader *store, struct reader *der)
{
	return read_prefixed(store, 2, NULL) && read_prefixed(store, 4, der);
}

static bool skip_private_key(struct reader *store)
{
	uint32_t chain;

	if (!read_prefixed(store, 4, NULL) || !read_u32(store, &chain))
		return false;
	while (chain > 0 && read_certificate(store, NULL))
		chain--;
	return chain == 0;
}

static bool read_entry(struct reader *store, json_t *set)
{
	struct reader der;
	uint32_t kind;

	if (!read_u32(store, &kind) || !read_prefixed(store, 2, NULL) ||
	    !read_bytes(store, JKS_DATE_BYTES, NULL))
		return false;
	if (kind == JKS_PRIVATE_KEY)
		return skip_private_key(store);
	if (kind != JKS_CERTIFICATE || !read_certificate(store, &der))
		return false;
	certificates_add(set, der, PEM_STRING_X509);
	return true;
}

static bool read_jks(struct reader store, json_t *set)
{
	uint32_t magic, version, count;

	if (!read_u32(&store, &magic) || magic != JKS_MAGIC || !read_u32(&store, &version) ||
	    version != JKS_VERSION || !read_u32(&store, &count))
		return false;
	while (count > 0 && read_entry(&store, set))
		count--;
	return count == 0;
}

/* From version 18 a JDK's store is in this format, with no password. */
static bool read_pkcs12(struct reader store, json_t *set)
{
	PKCS12 *file = d2i_PKCS12(NULL, &store.next, (long)store.left);
	STACK_OF(X509) *certificates = NULL;
	bool parsed = file && PKCS12_parse(file, PKCS12_mac_present(file) ? PASSWORD : NULL, NULL,
					   NULL, &certificates);

	for (int i = 0; parsed && i < sk_X509_num(certificates); i++) {
		unsigned char *der = NULL;
		int length = i2d_X509(sk_X509_value(certificates, i), &der);

		need_openssl(length > 0);
		certificates_add(set, (struct reader){ der, (size_t)length }, PEM_STRING_X509);
		OPENSSL_free(der);
	}
	sk_X509_pop_free(certificates, X509_free);
	PKCS12_free(file);
	ERR_clear_error();
	return parsed;
}

static void read_store(const struct service *service, const char *path, json_t *set)
{
	AUTO_CLOSE int fd = host_file_open(service->writable, path);
	size_t length = 0;
	AUTO_FREE char *bytes = fd < 0 ? NULL : read_all(fd, MAX_TRUST_BYTES, &length);
	struct reader store = { (const uint8_t *)bytes, length };

	if (!bytes || (!read_jks(store, set) && !read_pkcs12(store, set)))
		warning("Java gets the system's authorities, and not those in %s: %s; add your own "
			"to the system's",
			path, bytes ? "it is damaged, or has another password" : host_file_error());
}

/* The caller's to free; NULL if the host has no Java. */
static char *find_java_home(const struct service *service)
{
	AUTO_FREE char *program = NULL;
	AUTO_FREE char *real = NULL;

	if (host_setting("JAVA_HOME"))
		return realpath(host_setting("JAVA_HOME"), NULL);
	program = program_on_host(variable(service->variables, "target"), "java");
	real = program ? realpath(program, NULL) : NULL;
	return real ? format("%s", dirname(dirname(real))) : NULL;
}

/* A company's authority is often imported there alone. A JVM reads the first that it finds. */
static void add_own_store(const struct service *service, const struct inside *inside, json_t *set)
{
	static const char *const places[] = { "lib/security/jssecacerts", "lib/security/cacerts",
					      "jre/lib/security/jssecacerts",
					      "jre/lib/security/cacerts" };
	AUTO_FREE char *home = find_java_home(service);

	for (size_t i = 0; home && i < ARRAY_LEN(places); i++) {
		AUTO_FREE char *path = format("%s/%s", home, places[i]);

		if (inside_is_same(inside, path)) {
			read_store(service, path, set);
			return;
		}
	}
}

static void write_text(struct buffer *store, const char *text)
{
	buffer_add_number(store, 2, strlen(text));
	buffer_add_text(store, text);
}

static void write_entry(struct buffer *store, size_t number, struct reader der)
{
	static const uint8_t no_date[JKS_DATE_BYTES];
	AUTO_FREE char *alias = format("%zu", number);

	buffer_add_number(store, 4, JKS_CERTIFICATE);
	write_text(store, alias);
	buffer_add(store, no_date, sizeof(no_date));
	write_text(store, "X.509");
	buffer_add_field(store, der.next, der.left);
}

static void write_checksum(struct buffer *store)
{
	AUTO_BUFFER struct buffer covered = { .limit = 2 * BUFFER_MAX_BYTES };
	unsigned char sum[EVP_MAX_MD_SIZE];
	unsigned int size = 0;

	for (const char *c = PASSWORD; *c; c++)
		buffer_add_number(&covered, 2, (size_t)*c);
	buffer_add_text(&covered, JKS_SALT);
	buffer_add(&covered, store->data, store->length);
	need_openssl(EVP_Digest(covered.data, covered.length, sum, &size, EVP_sha1(), NULL));
	buffer_add(store, sum, size);
}

/* Java cannot read a TRUSTED CERTIFICATE, and would refuse the whole store for one. */
static void write_store(struct buffer *store, json_t *set)
{
	AUTO_BUFFER struct buffer entries = { 0 };
	size_t count = 0;

	for (struct certificate each = { 0 }; certificates_next(set, &each);)
		if (strcmp(each.label, PEM_STRING_X509) == 0)
			write_entry(&entries, count++, each.der);
	buffer_add_number(store, 4, JKS_MAGIC);
	buffer_add_number(store, 4, JKS_VERSION);
	buffer_add_number(store, 4, count);
	buffer_add(store, entries.data, entries.length);
	write_checksum(store);
	if (entries.overflowed || store->overflowed)
		die("the authorities for Java are past the limit of 4 MiB; remove some on the host");
}

void java_give_store(struct service *service, const struct inside *inside, json_t *authority)
{
	AUTO_BUFFER struct buffer store = { 0 };
	json_auto_t *set = json_object();

	if (!text_is(member(inside->mounts, TRUST_JAVA_STORE), "service", "gateway"))
		return;
	certificates_merge(set, authority);
	certificates_merge(set, certificates_of_system(service));
	add_own_store(service, inside, set);
	write_store(&store, set);
	service_give_binary_file(service, TRUST_JAVA_STORE, store.data, store.length);
	if (!inside_variable(inside, "JAVA_TOOL_OPTIONS"))
		service_give_variable(service, "JAVA_TOOL_OPTIONS", TRUST_JAVA_OPTION);
}
