#include "executor/lib/host/executable.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "executor/lib/host/shim.h"
#include "executor/lib/util/entries.h"

enum { MAX_FIRST_LINE = 256, MAX_SEGMENTS = 64, MAX_DYNAMIC_ENTRIES = 512 };

struct elf {
	int fd;
	ElfW(Phdr) segments[MAX_SEGMENTS];
	size_t count;
};

bool is_program(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       access(path, X_OK) == 0 && !is_shim(path);
}

/* An option such as -S, and a setting such as LANG=C, come before env's command. */
static void read_script(struct executable *executable, char *line)
{
	static const char blanks[] = " \t";
	char *rest, *word;

	line[strcspn(line, "\n")] = '\0';
	word = strtok_r(line, blanks, &rest);
	executable->is_script = true;
	if (!word || word[0] != '/')
		return;
	snprintf(executable->interpreter, sizeof(executable->interpreter), "%s", word);
	if (strcmp(basename(word), "env") != 0)
		return;
	do
		word = strtok_r(NULL, blanks, &rest);
	while (word && (word[0] == '-' || strchr(word, '=')));
	if (word && !strchr(word, '/'))
		snprintf(executable->command, sizeof(executable->command), "%s", word);
}

/* `text` has PATH_MAX bytes, all 0. */
static void read_string(const struct elf *elf, ElfW(Off) offset, char *text)
{
	if (pread(elf->fd, text, PATH_MAX - 1, (off_t)offset) < 0)
		text[0] = '\0';
}

static void read_string_at_address(const struct elf *elf, ElfW(Addr) address, char *text)
{
	for (const ElfW(Phdr) *s = elf->segments; s < elf->segments + elf->count; s++)
		if (s->p_type == PT_LOAD && address >= s->p_vaddr &&
		    address - s->p_vaddr < s->p_filesz)
			read_string(elf, s->p_offset + (address - s->p_vaddr), text);
}

static void read_libraries(const struct elf *elf, const ElfW(Phdr) * dynamic, char *text)
{
	ElfW(Dyn) entries[MAX_DYNAMIC_ENTRIES] = { 0 };
	ElfW(Addr) strings = 0, offset = 0;

	if (pread(elf->fd, entries, sizeof(entries), (off_t)dynamic->p_offset) < 0)
		return;
	for (size_t i = 0; i < ARRAY_LEN(entries) && entries[i].d_tag != DT_NULL; i++)
		if (entries[i].d_tag == DT_STRTAB)
			strings = entries[i].d_un.d_ptr;
		else if (entries[i].d_tag == DT_RUNPATH || entries[i].d_tag == DT_RPATH)
			offset = entries[i].d_un.d_val;
	if (offset)
		read_string_at_address(elf, strings + offset, text);
}

/* A file of another word size has segments of another size, and is passed over. */
static void read_elf(struct executable *executable, int fd)
{
	struct elf elf = { .fd = fd };
	ElfW(Ehdr) header = { 0 };

	if (pread(fd, &header, sizeof(header), 0) < 0 ||
	    header.e_phentsize != sizeof(elf.segments[0]) || header.e_phnum > MAX_SEGMENTS ||
	    pread(fd, elf.segments, sizeof(elf.segments), (off_t)header.e_phoff) < 0)
		return;
	elf.count = header.e_phnum;
	for (const ElfW(Phdr) *s = elf.segments; s < elf.segments + elf.count; s++)
		if (s->p_type == PT_INTERP)
			read_string(&elf, s->p_offset, executable->interpreter);
		else if (s->p_type == PT_DYNAMIC)
			read_libraries(&elf, s, executable->libraries);
	if (executable->interpreter[0] != '/')
		executable->interpreter[0] = '\0';
}

void executable_read(struct executable *executable, const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);
	AUTO_CLOSE int fd = real ? open_regular(AT_FDCWD, real) : -1;
	char start[MAX_FIRST_LINE] = "";

	*executable = (struct executable){ 0 };
	if (fd < 0 || read(fd, start, sizeof(start) - 1) < 0)
		return;
	if (strncmp(start, "#!", 2) == 0)
		read_script(executable, start + 2);
	else if (memcmp(start, ELFMAG, SELFMAG) == 0)
		read_elf(executable, fd);
}
