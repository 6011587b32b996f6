/* The authority that is made for one run. Its key exists only in the monitor's memory. */
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "executor/helpers/gateway/crypto.h"
#include "executor/helpers/gateway/monitor/monitor.h"
#include "executor/helpers/gateway/trust/trust.h"

enum { DAY = 24 * 60 * 60, LIFETIME_DAYS = 365 };

struct extension {
	int nid;
	const char *value;
};

static EVP_PKEY *authority_key, *server_key;
static X509 *authority;

static void add_extension(X509 *certificate, X509 *issuer, struct extension wanted)
{
	X509V3_CTX context = { 0 };
	X509_EXTENSION *extension;

	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
	extension = X509V3_EXT_conf_nid(NULL, &context, wanted.nid, wanted.value);
	need_openssl(extension && X509_add_ext(certificate, extension, -1));
	X509_EXTENSION_free(extension);
}

/* Signed by the authority, which the first one is. The list of extensions ends with a zero. */
static X509 *issue(const char *subject, EVP_PKEY *key, const struct extension *extensions)
{
	static uint64_t serial;
	X509 *made = X509_new();
	X509 *issuer = authority ? authority : made;

	need_openssl(made && key && X509_set_version(made, X509_VERSION_3) &&
		     ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), ++serial) &&
		     X509_gmtime_adj(X509_getm_notBefore(made), -DAY) &&
		     X509_time_adj_ex(X509_getm_notAfter(made), LIFETIME_DAYS, 0, NULL) &&
		     X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
						(const unsigned char *)subject, -1, -1, 0) &&
		     X509_set_issuer_name(made, X509_get_subject_name(issuer)) &&
		     X509_set_pubkey(made, key));
	add_extension(made, issuer, (struct extension){ NID_subject_key_identifier, "hash" });
	for (; extensions->nid; extensions++)
		add_extension(made, issuer, *extensions);
	need_openssl(X509_sign(made, authority_key, EVP_sha256()) > 0);
	return made;
}

json_t *authority_make(void)
{
	static const struct extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:TRUE,pathlen:0" },
		{ NID_key_usage, "critical,keyCertSign" },
		{ 0 },
	};
	json_t *set = json_object();
	unsigned char *der = NULL;
	int length;

	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	authority_key = EVP_EC_gen("P-256");
	authority = issue("snug, for one run", authority_key, extensions);
	length = i2d_X509(authority, &der);
	need_openssl(length > 0);
	certificates_add(set, (struct reader){ der, (size_t)length }, PEM_STRING_X509);
	OPENSSL_free(der);
	return set;
}

/* A parsed name has no comma, so it cannot add a second entry. */
static X509 *issue_for(const struct host *host)
{
	AUTO_FREE char *name =
		format("%s:%s", host->kind == HOST_ADDRESS ? "IP" : "DNS", host->name);
	const struct extension extensions[] = {
		{ NID_subject_alt_name, name },
		{ NID_basic_constraints, "critical,CA:FALSE" },
		{ NID_key_usage, "critical,digitalSignature" },
		{ NID_ext_key_usage, "serverAuth" },
		{ NID_authority_key_identifier, "keyid" },
		{ 0 },
	};

	return issue("snug gateway", server_key, extensions);
}

int authority_certify(const struct host *host)
{
	int file = memfd_create("certificate", MFD_CLOEXEC);
	X509 *certificate;
	BIO *text;

	if (file < 0)
		return -1;
	if (!server_key)
		server_key = EVP_EC_gen("P-256");
	certificate = issue_for(host);
	text = BIO_new_fd(file, BIO_NOCLOSE);
	need_openssl(text &&
		     PEM_write_bio_PrivateKey(text, server_key, NULL, NULL, 0, NULL, NULL) &&
		     PEM_write_bio_X509(text, certificate) && lseek(file, 0, SEEK_SET) == 0);
	BIO_free(text);
	X509_free(certificate);
	return file;
}
