#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <string.h>

#include "executor/helpers/ssh-filter/hostkey.h"
#include "executor/lib/util/util.h"

/* Room for RSA at 16,384 bits, which is OpenSSH's own limit. */
#define MAX_PART 2049

struct scheme {
	const char *key_type, *signature_type, *digest, *curve;
	EVP_PKEY *(*load)(const struct scheme *scheme, struct reader key);
};

static MUST_CHECK bool read_part(struct reader *reader, struct reader *part)
{
	return read_field(reader, MAX_PART, part);
}

static BIGNUM *read_number(struct reader *reader)
{
	struct reader part;

	return read_part(reader, &part) ? BN_bin2bn(part.next, (int)part.left, NULL) : NULL;
}

static EVP_PKEY *key_from(const char *algorithm, OSSL_PARAM_BLD *builder)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
	OSSL_PARAM *parameters = OSSL_PARAM_BLD_to_param(builder);
	EVP_PKEY *key = NULL;

	if (context && parameters && EVP_PKEY_fromdata_init(context) == 1)
		EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
	OSSL_PARAM_free(parameters);
	EVP_PKEY_CTX_free(context);
	return key;
}

static EVP_PKEY *load_ed25519(const struct scheme *scheme, struct reader key)
{
	struct reader point;

	(void)scheme;
	if (!read_part(&key, &point))
		return NULL;
	return EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, point.next, point.left);
}

static EVP_PKEY *load_ecdsa(const struct scheme *scheme, struct reader key)
{
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	struct reader curve, point;
	EVP_PKEY *loaded = NULL;

	if (builder && read_part(&key, &curve) && read_part(&key, &point) &&
	    OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, scheme->curve,
					    0) &&
	    OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point.next,
					     point.left))
		loaded = key_from("EC", builder);
	OSSL_PARAM_BLD_free(builder);
	return loaded;
}

static EVP_PKEY *load_rsa(const struct scheme *scheme, struct reader key)
{
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	BIGNUM *exponent = read_number(&key);
	BIGNUM *modulus = read_number(&key);
	EVP_PKEY *loaded = NULL;

	(void)scheme;
	if (builder && exponent && modulus &&
	    OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent) &&
	    OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus))
		loaded = key_from("RSA", builder);
	BN_free(exponent);
	BN_free(modulus);
	OSSL_PARAM_BLD_free(builder);
	return loaded;
}

static const struct scheme schemes[] = {
	{ "ssh-ed25519", "ssh-ed25519", NULL, NULL, load_ed25519 },
	{ "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256", "SHA256", "P-256", load_ecdsa },
	{ "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384", "SHA384", "P-384", load_ecdsa },
	{ "ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521", "SHA512", "P-521", load_ecdsa },
	{ "ssh-rsa", "rsa-sha2-256", "SHA256", NULL, load_rsa },
	{ "ssh-rsa", "rsa-sha2-512", "SHA512", NULL, load_rsa },
};

/* ssh sends an ECDSA signature as two numbers, and OpenSSL takes DER. */
static size_t ecdsa_to_der(struct reader signature, uint8_t **der)
{
	ECDSA_SIG *pair = ECDSA_SIG_new();
	BIGNUM *r = read_number(&signature);
	BIGNUM *s = read_number(&signature);
	int length = 0;

	if (pair && ECDSA_SIG_set0(pair, r, s)) {
		length = i2d_ECDSA_SIG(pair, der);
	} else {
		BN_free(r);
		BN_free(s);
	}
	ECDSA_SIG_free(pair);
	return length > 0 ? (size_t)length : 0;
}

/* RFC 8332, section 3: some servers drop an RSA signature's leading zeros, which OpenSSL wants. */
static struct reader with_leading_zeros(struct reader signature, size_t size, uint8_t *room)
{
	if (signature.left >= size || size > MAX_PART)
		return signature;
	memset(room, 0, size - signature.left);
	memcpy(room + size - signature.left, signature.next, signature.left);
	return (struct reader){ room, size };
}

static bool verify(const struct scheme *scheme, struct reader key, struct reader signature,
		   struct reader data)
{
	EVP_PKEY *loaded = scheme->load(scheme, key);
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	uint8_t *der = NULL, padded[MAX_PART];
	bool holds;

	if (scheme->curve) {
		signature.left = ecdsa_to_der(signature, &der);
		signature.next = der;
	} else if (loaded && scheme->load == load_rsa) {
		signature =
			with_leading_zeros(signature, (size_t)EVP_PKEY_get_size(loaded), padded);
	}
	holds = loaded && context && signature.left > 0 &&
		EVP_DigestVerifyInit_ex(context, NULL, scheme->digest, NULL, NULL, loaded, NULL) ==
			1 &&
		EVP_DigestVerify(context, signature.next, signature.left, data.next, data.left) ==
			1;
	OPENSSL_free(der);
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(loaded);
	ERR_clear_error();
	return holds;
}

void host_key_prepare(void)
{
	if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL))
		die("cannot start OpenSSL; install it again");
}

bool host_key_signed(struct reader key, struct reader signature, struct reader data)
{
	struct reader key_type, signature_type, value;

	if (!read_part(&key, &key_type) || !read_part(&signature, &signature_type) ||
	    !read_part(&signature, &value) || signature.left > 0)
		return false;
	for (const struct scheme *s = schemes; s < schemes + ARRAY_LEN(schemes); s++)
		if (reader_is(key_type, s->key_type) &&
		    reader_is(signature_type, s->signature_type))
			return verify(s, key, value, data);
	return false;
}
