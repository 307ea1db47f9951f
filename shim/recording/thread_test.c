#include "recording/thread_test.h"

#include "core/base/environment.h"
#include "core/base/json_text.h"
#include "core/base/sys.h"
#include "core/events/sample_event.h"
#include "core/record/sample_record.h"
#include "recording/clock.h"
#include "recording/record_file.h"
#include "recording/self.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

__thread const char *thread_test __attribute__((tls_model("initial-exec")));

enum { KERNEL_NAME_LENGTH = 15 };

void thread_test_enter(const char *name)
{
    thread_test = name;
    if (!sampling_is_on(&self.settings) || !self_is_recorded() || !self_may_write())
        return;
    TEXT_ON_STACK(line, RECORD_SHORT_LINE_SIZE + RECORD_LONGEST_VARIABLE);
    line_begin(&line, LINE_THREAD_TEST, self.owner);
    json_put_number(&line, "time_us", clock_now_us());
    json_put_number(&line, "tid", (uint64_t)sys_call(SYS_gettid));
    json_put_string(&line, "test", name);
    line_end(&line);
    record_file_append(&line);
}

/* Cargo calls it CRATE-HASH. */
static bool is_named_by_cargo(const char *path)
{
    enum { HASH_LENGTH = 16 };
    size_t length = path ? strlen(path) : 0;
    uint64_t hash;
    return length > HASH_LENGTH + 1 && path[length - HASH_LENGTH - 1] == '-' &&
           span_number((struct span){path + length - HASH_LENGTH, HASH_LENGTH}, 16, &hash);
}

/* From the file, since reading the memory would add to the program's peak. Not inlined, so that
 * other programs touch no stack for it. */
__attribute__((noinline)) static bool segment_mentions(int fd, const ElfW(Phdr) * segment,
                                                       const char *word)
{
    char chunk[16384] = "";
    size_t length = strlen(word);
    for (size_t at = 0; at < segment->p_filesz; at += sizeof chunk - length) {
        sys_call(SYS_lseek, fd, segment->p_offset + at, SEEK_SET);
        long size = sys_call(SYS_read, fd, chunk, sizeof chunk);
        for (long i = 0; i + (long)length <= size; i++)
            if (chunk[i] == word[0] && span_is((struct span){chunk + i, length}, word))
                return true;
    }
    return false;
}

/* Cargo names benchmarks and tests with a harness of their own in the same way. Under nextest, the
 * whole process is one test. */
bool thread_test_is_harness(void)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    if (!is_named_by_cargo((const char *)getauxval(AT_EXECFN)) ||
        environment_get(environ, "NEXTEST_TEST_NAME"))
        return false;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    // NOLINTEND(performance-no-int-to-ptr)
    int fd = (int)sys_call(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    /* Some linkers put constants among the code. */
    static const unsigned rights[] = {PF_R, PF_R | PF_X};
    bool found = false;
    for (size_t r = 0; r < COUNT_OF(rights); r++)
        for (size_t i = getauxval(AT_PHNUM); !found && i-- > 0;)
            found = segments[i].p_type == PT_LOAD && segments[i].p_flags == rights[r] &&
                    segment_mentions(fd, &segments[i], "RUST_TEST_THREADS");
    sys_close(fd);
    return found;
}

/* Rust promises no layout, so any word may be no address at all. */
static bool peek(uintptr_t address, void *into, size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct iovec to = {into, size}, from = {(void *)address, size};
    return sys_call(SYS_process_vm_readv, self.pid, &to, 1, &from, 1, 0) == (long)size;
}

/* A CString: an address, and a size that includes the NUL. */
static bool add_if_name(struct text *name, const uintptr_t *string, const char *cut_name)
{
    char whole[4 * RECORD_LONGEST_VARIABLE] = "";
    size_t size = string[1], cut_length = strlen(cut_name);
    if (size <= cut_length || size > sizeof whole || !peek(string[0], whole, size) ||
        whole[size - 1] != '\0' || strlen(whole) != size - 1 ||
        strncmp(whole, cut_name, cut_length + (cut_length < KERNEL_NAME_LENGTH)) != 0)
        return false;
    text_add_abridged(name, span_of(whole), RECORD_LONGEST_VARIABLE);
    return true;
}

/* A std::thread::Thread points to two counts of references, and then a few fields. */
static bool add_from_thread(struct text *name, uintptr_t thread, const char *cut_name)
{
    enum { STRONG, WEAK, FIELDS, WORDS = 6, MOST_REFERENCES = 16 };
    uintptr_t words[WORDS] = {0};
    if (!peek(thread, words, sizeof words) || words[STRONG] - 1 >= MOST_REFERENCES ||
        words[WEAK] != 1)
        return false;
    for (size_t i = FIELDS; i + 1 < WORDS; i++)
        if (add_if_name(name, &words[i], cut_name))
            return true;
    return false;
}

/* A Box<dyn FnOnce()>: the closure's address, and that of a table with its size. */
static bool add_from_closure(struct text *name, const uintptr_t *box, const char *cut_name)
{
    enum { DESTRUCTOR, SIZE, ALIGNMENT, MOST_WORDS = 64 };
    uintptr_t table[ALIGNMENT + 1] = {0}, words[MOST_WORDS] = {0};
    if (!peek(box[1], table, sizeof table) || table[ALIGNMENT] != sizeof(uintptr_t) ||
        table[SIZE] > sizeof words || !peek(box[0], words, table[SIZE]))
        return false;
    for (size_t i = 0; i < table[SIZE] / sizeof *words; i++)
        if (add_from_thread(name, words[i], cut_name))
            return true;
    return false;
}

/* The argument holds the Thread, or in older versions a closure that does. Its words are tried in
 * order, since those past its end may be another test's. */
bool thread_test_add_name(struct text *name, const void *argument, const char *cut_name)
{
    uintptr_t words[4] = {0};
    if (!peek((uintptr_t)argument, words, sizeof words))
        return false;
    for (size_t i = 0; i + 1 < COUNT_OF(words); i++)
        if (add_from_thread(name, words[i], cut_name) ||
            add_from_closure(name, &words[i], cut_name))
            return true;
    return false;
}
