// SPDX-License-Identifier: GPL-2.0
/* Opens a recording of any version, and says what is wrong with one. */
#include <byteswap.h>
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "../lib/io.h"
#include "../lib/util.h"
#include "reader.h"
#include "recording.h"

static bool read_header(struct reader *reader, const char *path)
{
	struct file_header *header = &reader->header;
	size_t size = fread(header, 1, sizeof(*header), reader->file);
	size_t magic_size = size < sizeof(header->magic) ? size : sizeof(header->magic);
	__u32 version = header->version == 1 ? 1 : le32toh(header->version);

	if (ferror(reader->file))
		complain("%s: %s", path, strerror(errno));
	else if (!size)
		complain("%s: the file is empty", path);
	else if (memcmp(header->magic, FILE_MAGIC, magic_size))
		complain("%s: not a profev recording", path);
	else if (size < sizeof(*header))
		complain("%s: truncated within the file header", path);
	else if (header->version == bswap_32(1))
		complain("%s: recorded on a machine of the other byte order; read it there", path);
	else if (version > FILE_VERSION)
		complain("%s: format version %u needs a newer profev; this one reads up to %u",
			 path, version, FILE_VERSION);
	else if (!version || header->reserved)
		complain("%s: corrupt file header", path);
	else
		reader->whole = size;
	return reader->whole;
}

static enum recording_state read_records(struct reader *reader, const char *path)
{
	bool ended = reader->header.version == 1 ? read_version_1(reader) : read_version_2(reader);

	if (ended && fgetc(reader->file) != EOF)
		reader->fault = "data after the end of the recording";

	if (ferror(reader->file)) {
		complain("%s: %s", path, strerror(errno));
		return RECORDING_BAD;
	}
	if (reader->fault) {
		complain("%s: corrupt at byte %llu: %s (head -c %llu gives the intact part)",
			 path, reader->whole, reader->fault, reader->whole);
		return RECORDING_BAD;
	}
	if (!ended)
		pr_warning("%s is truncated; using the %llu bytes that are whole",
			   path, reader->whole);
	return ended ? RECORDING_WHOLE : RECORDING_TRUNCATED;
}

/* Closes @file, and returns another with the same contents. */
static FILE *make_seekable(FILE *file, const char *path)
{
	int fd = open_temporary();

	if (fd < 0 || !copy_rest(fileno(file), fd) || lseek(fd, 0, SEEK_SET))
		die("%s: cannot copy it to %s: %s", path, temporary_folder(), strerror(errno));
	if (file != stdin)
		fclose(file);
	return must_have(fdopen(fd, "rb"));
}

/* @recording may be NULL. */
enum recording_state recording_read_seekable(struct recording *recording, const char *path,
					     record_fn *visit, void *context)
{
	struct reader reader = { .file = stdin, .visit = visit, .context = context };
	enum recording_state state;

	if (strcmp(path, "-"))
		reader.file = fopen(path, "rb");
	else
		path = "standard input";
	if (!reader.file) {
		complain("%s: %s", path, strerror(errno));
		return RECORDING_BAD;
	}
	if (recording && ftello(reader.file) < 0)
		reader.file = make_seekable(reader.file, path);
	if (recording)
		*recording = (struct recording){ reader.file, ftello(reader.file) };

	state = read_header(&reader, path) ? read_records(&reader, path) : RECORDING_BAD;
	if (reader.file != stdin)
		fclose(reader.file);
	return state;
}

enum recording_state recording_read(const char *path, record_fn *visit, void *context)
{
	return recording_read_seekable(NULL, path, visit, context);
}

void recording_look_ahead(struct recording *recording, record_fn *visit, void *context)
{
	struct reader reader = { .file = recording->file, .visit = visit, .context = context };
	off_t place = ftello(reader.file);

	if (!fseeko(reader.file, recording->start, SEEK_SET) &&
	    reader_take(&reader, &reader.header, sizeof(reader.header)))
		read_version_2(&reader);
	if (fseeko(reader.file, place, SEEK_SET))
		die("cannot go back in the recording: %s", strerror(errno));
}
