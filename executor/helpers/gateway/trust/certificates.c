/* Sets of certificates. None is parsed here: for a system's, that takes longer than a launch. */
#include <openssl/pem.h>
#include <string.h>

#include "executor/helpers/gateway/crypto.h"
#include "executor/helpers/gateway/trust/trust.h"

bool certificates_next(json_t *set, struct certificate *each)
{
	void *next =
		each->position ? json_object_iter_next(set, each->position) : json_object_iter(set);

	if (!next)
		return false;
	each->position = next;
	each->der.next = (const uint8_t *)json_object_iter_key(next);
	each->der.left = json_object_iter_key_len(next);
	each->label = json_string_value(json_object_iter_value(next));
	return true;
}

void certificates_add(json_t *set, struct reader der, const char *label)
{
	if (json_object_setn_new_nocheck(set, (const char *)der.next, der.left,
					 json_string(label)) < 0)
		die("out of memory");
}

void certificates_merge(json_t *set, json_t *more)
{
	for (struct certificate each = { 0 }; certificates_next(more, &each);)
		certificates_add(set, each.der, each.label);
}

static void add_next_block(json_t *set, BIO *text)
{
	char *label = NULL, *header = NULL;
	unsigned char *bytes = NULL;
	long length = 0;

	if (!PEM_read_bio(text, &label, &header, &bytes, &length))
		return;
	if (strcmp(label, PEM_STRING_X509) == 0 || strcmp(label, PEM_STRING_X509_TRUSTED) == 0)
		certificates_add(set, (struct reader){ bytes, (size_t)length }, label);
	OPENSSL_free(label);
	OPENSSL_free(header);
	OPENSSL_clear_free(bytes, (size_t)length);
}

/* A damaged block is skipped. */
void certificates_add_pem(json_t *set, struct reader pem)
{
	BIO *text = BIO_new_mem_buf(pem.next, (int)pem.left);

	need_openssl(text);
	for (size_t before = SIZE_MAX, left; (left = BIO_ctrl_pending(text)) && left < before;) {
		before = left;
		add_next_block(set, text);
	}
	ERR_clear_error();
	BIO_free(text);
}

char *certificates_as_pem(json_t *set)
{
	BIO *text = BIO_new(BIO_s_mem());
	char *bytes = NULL, *pem;
	long size;

	need_openssl(text);
	for (struct certificate each = { 0 }; certificates_next(set, &each);)
		need_openssl(
			PEM_write_bio(text, each.label, "", each.der.next, (long)each.der.left));
	size = BIO_get_mem_data(text, &bytes);
	pem = format("%.*s", (int)size, size ? bytes : "");
	BIO_free(text);
	return pem;
}
