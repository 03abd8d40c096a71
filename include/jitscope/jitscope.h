/* jitscope: tell the profiler what a JIT and its collector do.
 *
 * Unless a function says otherwise:
 *  - it may be called from any thread, also during a collection, but not from a signal handler;
 *  - it borrows its arguments only until it returns;
 *  - it does nothing and returns JITSCOPE_NOT_RECORDING when the process is not being recorded.
 *
 * Structs that begin with `struct_size` may grow at their end: zero them, then set it to their sizeof.
 * Text is UTF-8. Lines and columns count from 1, and 0 means unknown.
 */
#ifndef JITSCOPE_JITSCOPE_H
#define JITSCOPE_JITSCOPE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C99. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JITSCOPE_API __attribute__((visibility("default")))

typedef enum jitscope_status {
  JITSCOPE_OK = 0,
  JITSCOPE_NOT_RECORDING = 1,
  JITSCOPE_INVALID_ARGUMENT = 2,
  JITSCOPE_LOST = 3,        /* There was no room for the event. Reports show the loss. */
  JITSCOPE_SYSTEM_ERROR = 4 /* errno has the cause. */
} jitscope_status;

/* Text that need not end in a zero byte. `data` may be null when `size` is 0. */
typedef struct jitscope_text {
  const char* data;
  size_t size;
} jitscope_text;

/* ---- The process ---- */

/* Joins the `jitscope record` that started this process, and starts sampling all its threads.
 * Later calls return JITSCOPE_OK and change nothing. A child made by fork() is not recorded. */
JITSCOPE_API jitscope_status jitscope_attach(const char* runtime, const char* version);

/* Whether events are wanted; also true while sampling is paused. Safe in a signal handler. */
JITSCOPE_API int jitscope_is_recording(void);

/* Names the calling thread in reports. */
JITSCOPE_API jitscope_status jitscope_name_thread(const char* name);

/* Adds a one-line warning to the recording, such as why a feature is off. */
JITSCOPE_API jitscope_status jitscope_warn(const char* message);

typedef enum jitscope_activity { JITSCOPE_ACTIVITY_GC = 1, JITSCOPE_ACTIVITY_COMPILE = 2 } jitscope_activity;

/* Counts time below native functions whose demangled name starts with `prefix` as `activity`. */
JITSCOPE_API jitscope_status jitscope_classify_symbols(const char* prefix, jitscope_activity activity);

/* Gives `top` a sentence to show when much time is spent below stubs or native functions whose name starts
 * with `prefix`: what that means for the program's author. Prefixes with the same advice add up. */
JITSCOPE_API jitscope_status jitscope_explain_symbols(const char* prefix, const char* advice);

/* ---- Code ---- */

typedef enum jitscope_code_kind {
  JITSCOPE_CODE_FUNCTION = 0, /* Machine code or bytecode for a function of the program. */
  JITSCOPE_CODE_STUB = 1,     /* A helper of the runtime. */
  JITSCOPE_CODE_DISPATCH = 2  /* Part of an interpreter: its time belongs to the frame that it runs. */
} jitscope_code_kind;

typedef struct jitscope_function {
  jitscope_text name;
  jitscope_text file;
  uint32_t line;
  uint32_t column;
} jitscope_function;

/* One inlined call. Calls are numbered from 1 in array order; 0 stands for the outermost function. */
typedef struct jitscope_inlined_call {
  jitscope_function callee;
  uint64_t callee_code; /* If not 0, replaces `callee`: an address in other code announced for it. */
  uint32_t caller;      /* The call that contains this one. It must come earlier in the array. */
  uint32_t line;        /* Where the caller makes the call. */
  uint32_t column;
} jitscope_inlined_call;

/* The source of the bytes from `offset` up to the next entry. Offsets must not decrease. */
typedef struct jitscope_position {
  uint32_t offset;
  uint32_t line;
  uint32_t column;
  uint32_t inlined_call;
} jitscope_position;

typedef struct jitscope_code {
  size_t struct_size;
  uint64_t start;
  uint64_t size;
  jitscope_code_kind kind;
  jitscope_text tier; /* The compiler that made it, such as "baseline". */
  jitscope_function function;
  const jitscope_position* positions;
  size_t position_count;
  const jitscope_inlined_call* inlined_calls;
  size_t inlined_call_count;
} jitscope_code;

/* Announces code before it runs. It replaces all code that it overlaps. */
JITSCOPE_API jitscope_status jitscope_code_added(const jitscope_code* code);

/* The code that starts at `from` now starts at `to`. If a collection is under way, the old address also
 * keeps its name until that ends, since stacks are updated later than code is copied. */
JITSCOPE_API jitscope_status jitscope_code_moved(uint64_t from, uint64_t to, uint64_t size);

/* Retires all code that overlaps the range. */
JITSCOPE_API jitscope_status jitscope_code_removed(uint64_t start, uint64_t size);

/* Bracket the announcement of code that predates jitscope_attach. What the calling thread adds in between
 * does not count as compiled, and the thread is not sampled meanwhile. */
JITSCOPE_API jitscope_status jitscope_existing_code_begin(void);
JITSCOPE_API jitscope_status jitscope_existing_code_end(void);

/* Functions of `file` that are announced from now on were generated from the sources that the source map
 * at `url` describes. The URL is a data: or file: URL, or is relative to `file`. An empty one unsets it. */
JITSCOPE_API jitscope_status jitscope_source_map(jitscope_text file, jitscope_text url);

typedef enum jitscope_deopt_kind {
  JITSCOPE_DEOPT_EAGER = 0,  /* A check in the code failed. */
  JITSCOPE_DEOPT_LAZY = 1,   /* The code was invalidated while it was on the stack. */
  JITSCOPE_DEOPT_TIER_UP = 2 /* A planned exit on the way to better code; not counted as a deopt. */
} jitscope_deopt_kind;

typedef struct jitscope_deopt {
  size_t struct_size;
  uint64_t address; /* Any address in the code that is left. */
  jitscope_deopt_kind kind;
  jitscope_text reason;
  uint32_t line; /* Where it happened, as in jitscope_position. */
  uint32_t column;
  uint32_t inlined_call;
} jitscope_deopt;

JITSCOPE_API jitscope_status jitscope_code_deoptimized(const jitscope_deopt* deopt);

/* ---- Collections ---- */

/* Bracket a pause of the calling thread. `kind` is a word such as "minor"; `reason` may be null.
 * Both are safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_gc_begin(const char* kind, const char* reason);
JITSCOPE_API jitscope_status jitscope_gc_end(void);

/* ---- Stack walks ---- */

/* A frame without unwind tables. The sampler steps over these by the frame pointer. */
typedef struct jitscope_frame {
  size_t struct_size;
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  /* The 16 general registers in DWARF order if the frame was interrupted, or null if it made a call. */
  const uint64_t* registers;
  /* Copies memory, and returns 0 instead of faulting. */
  int (*read)(const struct jitscope_frame* frame, uint64_t address, void* out, size_t size);
  void* reader; /* For `read`. */

  /* The hook may set this to the address to report instead of `pc`, such as the current bytecode. */
  uint64_t location;
  /* The hook may set this to 1 if the interrupted code has no frame, so that `fp` is its caller's. */
  int frameless;
} jitscope_frame;

/* Runs in a signal handler, and under --wall on another thread than the one it looks at. */
typedef void (*jitscope_frame_hook)(jitscope_frame* frame);

/* Sets the one hook of the process; null clears it. Works before jitscope_attach too. */
JITSCOPE_API void jitscope_set_frame_hook(jitscope_frame_hook hook);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
