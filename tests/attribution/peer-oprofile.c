// SPDX-License-Identifier: GPL-2.0
/*
 * The peer on 2.6.0-test2: OProfile's own buffer, read as its daemon would. In
 * timer mode it hangs on the same hook as the recorder and sees the same ticks,
 * so a sample of ours that it does not deliver is one that it could not place.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../demo/work.h"
#include "judge.h"

#define FS		"/tmp/oprofile"
#define BUFFER_WORDS	1048576		/* holds a whole workload */
#define BUFFER_SETTING	"1048576"
#define ESCAPE		(~0UL)

/* What may follow an escape word. */
enum note { NEW_TASK = 1, NEW_CPU, NEW_FILE, IN_KERNEL, IN_USER, NEW_MODULE, NEW_GROUP };

const char * const peer_name = "OProfile buffer";

static int buffer_fd = -1;

static void set(const char *path, const char *value)
{
	int fd = or_die(open(path, O_WRONLY));

	or_die(write(fd, value, strlen(value)));
	close(fd);
}

static void set_up(void)
{
	char *mode;

	if (!access("/oprofile.ko", F_OK))
		or_die(load_module("/oprofile.ko", "timer=1"));
	or_die(mkdir(FS, 0755));
	or_die(mount("none", FS, "oprofilefs", 0, NULL));
	set(FS "/buffer_size", BUFFER_SETTING);

	mode = read_file(FS "/cpu_type", NULL);
	if (strncmp(mode, "timer", strlen("timer")))
		errx(EXIT_FAILURE, "OProfile is not sampling on the timer, but as %s", mode);
	free(mode);
}

void peer_start(void)
{
	if (buffer_fd < 0)
		set_up();
	buffer_fd = or_die(open(FS "/buffer", O_RDONLY | O_CLOEXEC));
	set(FS "/enable", "1");
}

static void refuse_overflow(const char *counter)
{
	char *count = read_file(counter, NULL);

	if (strtoul(count, NULL, 10))
		errx(EXIT_FAILURE, "%s is not 0, which is not fair to OProfile", counter);
	free(count);
}

/*
 * A user sample is a file and an offset; the address is gone. But only the
 * workload's own code files are ever mapped where its loops are, and the offset
 * within the page tells those loops apart.
 */
static void judge_user_sample(struct trial *trial, unsigned long cookie, unsigned long offset)
{
	const struct loop *loop = find_loop(trial, offset, PAGE - 1);
	char path[256];

	if (!loop)
		return;
	or_die(syscall(SYS_lookup_dcookie, cookie, 0, path, sizeof(path)));
	if (!strncmp(path, "/tmp/", strlen("/tmp/")) ||
	    !strncmp(path, "/bin/program", strlen("/bin/program")))
		score_answer(trial->peers, loop, path);
}

static void judge_kernel_sample(struct trial *trial, unsigned long address)
{
	const struct loop *loop = find_loop(trial, address, ~0UL);

	if (loop)
		score_answer(trial->peers, loop, module_at(address));
}

static void judge_buffer(struct trial *trial, const unsigned long *word, const unsigned long *end)
{
	unsigned long cookie = 0;
	bool in_kernel = true;

	while (word < end) {
		unsigned long first = *word++, second = *word++;

		if (first != ESCAPE && in_kernel)
			judge_kernel_sample(trial, first);
		else if (first != ESCAPE)
			judge_user_sample(trial, cookie, first);
		else if (second == IN_KERNEL || second == IN_USER)
			in_kernel = second == IN_KERNEL;
		else if (second == NEW_FILE)
			cookie = *word++;
		else if (second == NEW_TASK)
			word += 2;
		else if (second == NEW_CPU || second == NEW_GROUP)
			word++;
		else if (second != NEW_MODULE)
			errx(EXIT_FAILURE, "unknown code %lu in OProfile's buffer", second);
	}
}

/* The exits of the programs since the workload have flushed its last samples. */
void peer_finish(struct trial *trial)
{
	static unsigned long buffer[BUFFER_WORDS];
	ssize_t size;

	set(FS "/enable", "0");
	size = or_die(read(buffer_fd, buffer, sizeof(buffer)));
	refuse_overflow(FS "/stats/event_lost_overflow");
	refuse_overflow(FS "/stats/cpu0/sample_lost_overflow");
	refuse_overflow(FS "/stats/cpu1/sample_lost_overflow");
	judge_buffer(trial, buffer, buffer + size / sizeof(*buffer));
	close(buffer_fd);
}
