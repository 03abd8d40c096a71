/* The C API of jitscope. A host (a VM, an emulator or any other program with a JIT) calls it to tell the
 * profiler what its compiler and its garbage collector do. This file is the reference, and docs/embedding.md
 * is the guide.
 *
 * These rules hold for every function unless its comment says otherwise:
 *  - Any thread may call it.
 *  - It may be called during a collection, provided that the collector does not suspend threads inside this
 *    library or inside malloc.
 *  - It must not be called from a signal handler or an entry hook.
 *  - It does not keep pointers to its arguments after it returns.
 *  - If no recording, output or subscriber wants its event, it returns JITSCOPE_NOT_RECORDING. That costs one
 *    load and one branch.
 *
 * If a struct starts with `struct_size`, zero the struct and then set that field to its sizeof. A smaller
 * size gives JITSCOPE_INVALID_ARGUMENT. Text is UTF-8. Lines and columns start at 1, and 0 means unknown. */
#ifndef JITSCOPE_JITSCOPE_H
#define JITSCOPE_JITSCOPE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is C99. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JITSCOPE_VERSION_MAJOR 0
#define JITSCOPE_VERSION_MINOR 5

#define JITSCOPE_API __attribute__((visibility("default")))

typedef enum jitscope_status {
  JITSCOPE_OK = 0,
  JITSCOPE_NOT_RECORDING = 1,
  JITSCOPE_INVALID_ARGUMENT = 2,
  JITSCOPE_LOST = 3,         /* The buffer was full, so the event was dropped. Reports show the loss. */
  JITSCOPE_SYSTEM_ERROR = 4, /* errno has the cause. */
  JITSCOPE_BUSY = 5,         /* The resource is in use, or a callback may not make this call. */
  JITSCOPE_NOT_FOUND = 6     /* No such code or chunk is known. */
} jitscope_status;

/* Returns a short description of the status, in a static string. Safe in a signal handler. */
JITSCOPE_API const char* jitscope_status_text(jitscope_status status);

/* A string that need not be null-terminated. `data` may be null if `size` is 0. */
typedef struct jitscope_text {
  const char* data;
  size_t size;
} jitscope_text;

/* ---- The process ---- */

/* Gives the runtime's name and version. Call it once, before generating any code; later calls change nothing.
 *
 * Under `jitscope record`, it joins the recording and starts sampling all threads. Otherwise it returns
 * JITSCOPE_NOT_RECORDING. In both cases it starts the outputs that the JITSCOPE_PERF environment variable
 * lists. It returns JITSCOPE_BUSY if another release of the library was loaded into the process first.
 *
 * The child of a fork() is not recorded unless it calls jitscope_start. */
JITSCOPE_API jitscope_status jitscope_attach(const char* runtime, const char* version);

/* Returns nonzero if anything wants events, so that a host can skip preparing them. It stays nonzero while a
 * recording is paused. Once calls have been traced, it stays nonzero for the life of the process. Safe in a
 * signal handler. */
JITSCOPE_API int jitscope_is_recording(void);

/* Names the calling thread in reports. The name is also kept for recordings that start later. */
JITSCOPE_API jitscope_status jitscope_name_thread(const char* name);

/* Adds a one-line warning to the recording, such as why a feature is off. */
JITSCOPE_API jitscope_status jitscope_warn(const char* message);

/* Kinds of events that a host may be unable to report. Combine them with |. */
enum {
  JITSCOPE_UNRECORDED_COLLECTIONS = 1,
  JITSCOPE_UNRECORDED_COMPILES = 2,
  JITSCOPE_UNRECORDED_DEOPTS = 4,
  JITSCOPE_UNRECORDED_MOVES = 8,
  JITSCOPE_UNRECORDED_EVICTIONS = 16,
  JITSCOPE_UNRECORDED_EVENTS = 31, /* All of the above. */
  /* When the collector would have freed objects, had the heap trace not changed how it works. */
  JITSCOPE_UNRECORDED_FREES = 32
};

/* Adds a warning that explains why this process cannot report `kinds`. Reports then show those kinds as
 * "not recorded" instead of as a count of 0. */
JITSCOPE_API jitscope_status jitscope_warn_unrecorded(const char* message, uint32_t kinds);

typedef enum jitscope_activity {
  JITSCOPE_ACTIVITY_GC = 1,
  JITSCOPE_ACTIVITY_COMPILE = 2,
  /* A tool that the runtime runs beside the program, and all the work it causes. */
  JITSCOPE_ACTIVITY_SDK = 3,
  JITSCOPE_ACTIVITY_PROFILER = 4 /* Work that the runtime does only because it is being recorded. */
} jitscope_activity;

/* Makes reports count time as `activity` if it is spent in or below a native function whose demangled name
 * starts with `prefix`. The rule also applies to recordings that start later. */
JITSCOPE_API jitscope_status jitscope_classify_symbols(const char* prefix, jitscope_activity activity);

/* Sets advice for the program's author. `jitscope top` shows it when much time is spent in or below stubs or
 * native functions whose name starts with `prefix`. Prefixes with the same advice have their times summed.
 * The rule also applies to recordings that start later. */
JITSCOPE_API jitscope_status jitscope_explain_symbols(const char* prefix, const char* advice);

/* ---- Code ---- */

typedef enum jitscope_code_kind {
  JITSCOPE_CODE_FUNCTION = 0,   /* Machine code or bytecode for a function or method of the program. */
  JITSCOPE_CODE_STUB = 1,       /* A helper of the runtime. */
  JITSCOPE_CODE_DISPATCH = 2,   /* Part of an interpreter. Its time goes to the function being interpreted. */
  JITSCOPE_CODE_TRAMPOLINE = 3, /* Glue between functions. */
  JITSCOPE_CODE_UNKNOWN = 4     /* Anything else that the runtime generated. */
} jitscope_code_kind;

typedef struct jitscope_function {
  jitscope_text name;
  jitscope_text file;
  uint32_t line;
  uint32_t column;
} jitscope_function;

/* One inlined call. Calls are numbered from 1 in array order, and 0 means the outermost function. */
typedef struct jitscope_inlined_call {
  jitscope_function callee;
  uint64_t callee_code; /* If not 0, an address in announced code, whose function replaces `callee`. */
  uint32_t caller;      /* The number of the enclosing call, which must come earlier in the array. */
  uint32_t line;        /* The position of the call in the caller. */
  uint32_t column;
} jitscope_inlined_call;

/* The source position of the code from `offset` up to the next entry. Offsets must not decrease. */
typedef struct jitscope_position {
  uint32_t offset;
  uint32_t line;
  uint32_t column;
  uint32_t inlined_call;
} jitscope_position;

/* An unwind rule: how to find the caller from the code between `offset` and the next rule. Offsets must not
 * decrease. An epilogue needs no rule if it is `leave` or `add rsp` on x86-64, or a load of x29 and x30 on
 * arm64, followed directly by a return or a jump.
 *
 * The rule says where the stack pointer was when the function was entered. On x86-64 the return address is
 * there. On arm64 it is saved just above the caller's x29, or is still in x30 if `saved_fp` is 0. */
typedef struct jitscope_frame_rule {
  uint32_t offset;
  uint32_t uses_fp;        /* 1 if the frame is addressed from rbp or x29, 0 if from the stack pointer. */
  uint32_t return_address; /* The stack pointer at entry was this many bytes above that register. */
  uint32_t saved_fp;       /* The caller's rbp or x29 is this many bytes below there; 0 if not saved. */
} jitscope_frame_rule;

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
  void* user_data; /* Opaque to the library. Lookups and subscribers get it back. */
  /* For code without a frame pointer. Only the sampler uses these; subscribers do not get them. */
  const jitscope_frame_rule* frame_rules;
  size_t frame_rule_count;
} jitscope_code;

/* Announces new code. Call it after the bytes are in place and before they run. The new code replaces all
 * code that it overlaps. */
JITSCOPE_API jitscope_status jitscope_code_added(const jitscope_code* code);

/* Reports that the code at `from` has moved to `to`. During a collection the old address also keeps its name
 * until the collection ends, because collectors copy code before they update the stacks.
 *
 * If no code has that start and size, both ranges become unknown, and reports count an unknown move. While
 * code is kept (see jitscope_keep_code), the call then returns JITSCOPE_NOT_FOUND. */
JITSCOPE_API jitscope_status jitscope_code_moved(uint64_t from, uint64_t to, uint64_t size);

/* Removes all code that overlaps the range. No thread may return into the range afterwards. */
JITSCOPE_API jitscope_status jitscope_code_removed(uint64_t start, uint64_t size);

/* A host that can list its code announces the code that is older than the recording between these two calls.
 * Code that the calling thread adds in between does not count as a compilation, and the thread is not sampled
 * meanwhile. A host that learns some code's positions late can also add that code again in between. Reports
 * count it once. */
JITSCOPE_API jitscope_status jitscope_existing_code_begin(void);
JITSCOPE_API jitscope_status jitscope_existing_code_end(void);

/* With 1, the library keeps a copy of all code that is announced from now on, even if nothing is recording.
 * It replays this kept code to outputs and subscribers that start later, and jitscope_lookup searches it.
 * With 0, the library stops. Call tracing and the perf outputs also keep code while they run. */
JITSCOPE_API jitscope_status jitscope_keep_code(int keep);

/* Sets the source map for the functions of `file` that are announced from now on. `url` is a data: URL, a
 * file: URL, or relative to `file`. An empty `url` removes the source map. */
JITSCOPE_API jitscope_status jitscope_source_map(jitscope_text file, jitscope_text url);

typedef enum jitscope_deopt_kind {
  JITSCOPE_DEOPT_EAGER = 0,  /* A check in the code failed. */
  JITSCOPE_DEOPT_LAZY = 1,   /* The code was invalidated while it was on the stack. */
  JITSCOPE_DEOPT_TIER_UP = 2 /* A planned exit on the way to better code; not counted as a deopt. */
} jitscope_deopt_kind;

typedef struct jitscope_deopt {
  size_t struct_size;
  uint64_t address; /* Any address in the deoptimized code. */
  jitscope_deopt_kind kind;
  jitscope_text reason;
  uint32_t line; /* Where it happened, as in jitscope_position. */
  uint32_t column;
  uint32_t inlined_call;
  /* For code that was never announced. If `function` has a name, `address` and `inlined_call` are ignored. */
  jitscope_function function;
  jitscope_text tier;
  jitscope_text file; /* The file that `line` is in, if it is not the function's own. */
} jitscope_deopt;

/* Reports a deoptimization. */
JITSCOPE_API jitscope_status jitscope_code_deoptimized(const jitscope_deopt* deopt);

/* ---- Binaries ---- */

/* Describes an ELF file in memory. The sampler finds the dynamic loader's binaries by itself. Describe a
 * binary if the host mapped it, or to add the optional fields below. The recorder reads the file outside the
 * program, and only for code that was sampled. */
typedef struct jitscope_binary {
  size_t struct_size;
  uint64_t address;     /* Any address in the binary. With `path`, the address of its ELF header. */
  const char* path;     /* Null if the dynamic loader has loaded it. */
  uint64_t file_offset; /* Where it starts, if it is part of a larger file. */
  /* The remaining fields may be null. */
  const char* name;        /* What to call code that has no symbol, such as "[our engine]". */
  const char* symbol_file; /* Names for a stripped file; docs/embedding.md has the format. */
  const char* tier;        /* If set, its functions count as the program's own, compiled ahead of time. */
} jitscope_binary;

/* Call it before the binary's code can be sampled, which may be before jitscope_attach. The description also
 * applies to recordings that start later, until another binary is described at the same addresses. Returns
 * JITSCOPE_NOT_FOUND if there is no such binary at `address`. */
JITSCOPE_API jitscope_status jitscope_binary_added(const jitscope_binary* binary);

/* ---- Subscribers ---- */

typedef enum jitscope_code_event_type {
  JITSCOPE_EVENT_ADDED = 0,
  JITSCOPE_EVENT_MOVED = 1,
  JITSCOPE_EVENT_REMOVED = 2 /* All code that overlaps the range is gone. The range may be a whole chunk. */
} jitscope_code_event_type;

typedef struct jitscope_code_event {
  size_t struct_size;
  jitscope_code_event_type type;
  int existing; /* The code was there before the subscription or the recording. */
  uint64_t start;
  uint64_t size;
  uint64_t to;               /* The new address of moved code. */
  const jitscope_code* code; /* Added code; null for the other types. */
} jitscope_code_event;

/* Runs on the thread that caused the event, one event at a time. `event` and all that it points to are valid
 * only during the call. Inside the callback, functions that change code, chunks, subscriptions or outputs
 * return JITSCOPE_BUSY. */
typedef void (*jitscope_code_callback)(void* context, const jitscope_code_event* event);

/* Passes every code event to `callback`. With `replay`, the callback gets all kept code before this function
 * returns. The caller keeps ownership of `context`. Returns JITSCOPE_BUSY if this callback is already
 * subscribed with this context. */
JITSCOPE_API jitscope_status jitscope_subscribe(jitscope_code_callback callback, void* context, int replay);

/* After this returns JITSCOPE_OK, the callback is not running and will not run again. */
JITSCOPE_API jitscope_status jitscope_unsubscribe(jitscope_code_callback callback, void* context);

/* ---- Chunks ---- */

/* A chunk is a region of memory that the host fills with code. A new chunk destroys any chunks that it
 * overlaps. The library tracks chunks even when nothing is recording, so this function and the next always
 * take a lock. */
JITSCOPE_API jitscope_status jitscope_chunk_created(uint64_t start, uint64_t size);

/* Removes the chunk that starts at `start`, and all code in it. */
JITSCOPE_API jitscope_status jitscope_chunk_destroyed(uint64_t start);

/* Like jitscope_code_added, for a buffer: a piece of code that lies within one chunk. Any other code is
 * ignored, with JITSCOPE_NOT_FOUND. Buffers may be added in any order. A buffer without a name is named after
 * its kind, as in "[stub]". */
JITSCOPE_API jitscope_status jitscope_buffer_added(const jitscope_code* code);

typedef struct jitscope_buffer {
  size_t struct_size;
  /* To get the name, the caller provides a buffer here. The name is null-terminated. A name that does not fit
   * is cut at a character boundary. */
  char* name;
  size_t name_capacity;

  uint64_t start;
  uint64_t size;
  void* user_data;
  jitscope_code_kind kind;
} jitscope_buffer;

/* These find the kept code (see jitscope_keep_code) or the chunk that contains `address`, or return
 * JITSCOPE_NOT_FOUND. They never wait. They are safe in a signal handler or an entry hook, even while a
 * thread is changing code. */
JITSCOPE_API jitscope_status jitscope_lookup(uint64_t address, jitscope_buffer* buffer);
JITSCOPE_API jitscope_status jitscope_lookup_chunk(uint64_t address, uint64_t* start, uint64_t* size);

/* ---- Collections and markers ---- */

/* Reports the start of a collection that pauses the calling thread. `kind` is a word such as "minor".
 * `reason` may be null. Safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_gc_begin(const char* kind, const char* reason);

/* Reports the end of that collection. `reason` is optional: it may be null or left out. A collector that
 * knows its reason only at the end passes it here, and it replaces the reason given at the start. Safe in a
 * signal handler.
 *
 * The function's symbol is jitscope_gc_end_v1, which is the name to give dlsym. The plain symbol took no
 * argument in libjitscope.so.0, and a binary that calls it must not reach this function. */
#ifdef __cplusplus
JITSCOPE_API jitscope_status jitscope_gc_end(const char* reason = nullptr) __asm__("jitscope_gc_end_v1");
#else
JITSCOPE_API jitscope_status jitscope_gc_end(const char* reason) __asm__("jitscope_gc_end_v1");
#define jitscope_gc_end(...) jitscope_gc_end((const char* [2]){NULL, __VA_ARGS__}[1])
#endif

/* Like jitscope_gc_end, for a collector that also knows the kind only at the end. Safe in a signal handler.
 */
JITSCOPE_API jitscope_status jitscope_gc_end_as(const char* kind, const char* reason);

/* These put an instant or a span, such as a request, on the calling thread's timeline. Spans nest. `detail`
 * may be null. All three are safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_mark(const char* name, const char* detail);
JITSCOPE_API jitscope_status jitscope_span_begin(const char* name, const char* detail);
JITSCOPE_API jitscope_status jitscope_span_end(void);

/* The same for an instant or a whole span whose times the host gives, in nanoseconds of CLOCK_MONOTONIC. Such
 * spans may overlap. `end` must not be before `start`. Both are safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_mark_at(const char* name, const char* detail, uint64_t time);
JITSCOPE_API jitscope_status jitscope_span_at(const char* name, const char* detail, uint64_t start,
                                              uint64_t end);

/* Reports that the calling thread's event loop worked from `start` to `end` without polling for events. Call
 * it for every turn of the loop, with times as above. The library records the long turns, and few of the
 * others. */
JITSCOPE_API jitscope_status jitscope_loop_turn(uint64_t start, uint64_t end);

/* ---- Allocations ----
 *
 * The host calls jitscope_sample for each new object, and reports the objects that it chooses. Each reported
 * object gets an id. The host stores the id with a weak pointer to the object, and uses it to report when the
 * object moves or is freed. */

typedef enum jitscope_sampling_mode {
  JITSCOPE_SAMPLE_BY_BYTES = 0, /* A Poisson process over bytes, so larger objects are likelier. */
  JITSCOPE_SAMPLE_BY_OBJECT = 1,
  JITSCOPE_SAMPLE_ALL = 2
} jitscope_sampling_mode;

#define JITSCOPE_DEFAULT_INTERVAL 524288u
#define JITSCOPE_MAX_INTERVAL 1073741824u

typedef struct jitscope_sampling {
  size_t struct_size;
  jitscope_sampling_mode mode;
  uint64_t interval;  /* By bytes: the mean bytes between samples, from 1 to JITSCOPE_MAX_INTERVAL. */
  double probability; /* By object: from 0 to 1. */
  uint64_t seed;      /* If not 0, the random choices are reproducible. */
} jitscope_sampling;

/* Turns on allocation sampling in the running recording. It stays on until the recording ends, or until this
 * is called with null. Returns JITSCOPE_BUSY if `jitscope record` has set the rate. */
JITSCOPE_API jitscope_status jitscope_record_allocations(const jitscope_sampling* sampling);

/* Gets the current sampling rate. That is the recording's rate, even while it is paused, or else the rate of
 * the watcher (see jitscope_watch_allocations). */
JITSCOPE_API jitscope_status jitscope_get_sampling(jitscope_sampling* sampling);

/* Chooses which objects to sample. Only one thread at a time may use it. It follows changes of the rate. */
typedef struct jitscope_sampler {
  uint64_t countdown; /* Only for jitscope_sample. */
} jitscope_sampler;

/* These work even if nothing is recording. jitscope_sampler_create returns null if there is no memory. */
JITSCOPE_API jitscope_sampler* jitscope_sampler_create(void);
JITSCOPE_API void jitscope_sampler_destroy(jitscope_sampler* sampler);

/* `countdown` counts both objects and bytes in one word. Generated code may use these definitions to inline
 * jitscope_sample. */
#define JITSCOPE_COUNTDOWN_OBJECT (UINT64_C(1) << 40)
#define JITSCOPE_COUNTDOWN_EXPIRED (UINT64_C(1) << 63 | UINT64_C(1) << 39)
JITSCOPE_API double jitscope_sampler_expired(jitscope_sampler* sampler, uint64_t size);

/* Returns 0 if the object is not chosen. Otherwise returns the probability with which it was chosen. `size`
 * must be below 512 GiB. */
static __inline__ double jitscope_sample(jitscope_sampler* sampler, uint64_t size) {
  const uint64_t left =
      __atomic_load_n(&sampler->countdown, __ATOMIC_RELAXED) - (JITSCOPE_COUNTDOWN_OBJECT + size);
  if (__builtin_expect((left & JITSCOPE_COUNTDOWN_EXPIRED) != 0, 0))
    return jitscope_sampler_expired(sampler, size);
  __atomic_store_n(&sampler->countdown, left, __ATOMIC_RELAXED);
  return 0;
}

/* A name in UTF-8 or UTF-16. Leave both pointers null for no name. At most 512 bytes of UTF-8 are
 * recorded. */
typedef struct jitscope_name {
  const char* utf8;
  const uint16_t* utf16;
  size_t size; /* In code units, or 0 if the text is null-terminated. */
} jitscope_name;

typedef enum jitscope_coarse_type {
  JITSCOPE_COARSE_OBJECT = 0,
  JITSCOPE_COARSE_STRING = 1,
  JITSCOPE_COARSE_SCRIPT = 2,
  JITSCOPE_COARSE_OTHER = 3
} jitscope_coarse_type;

/* Reports show the first of the three names that is given. */
typedef struct jitscope_object_type {
  jitscope_name class_name;       /* The class or constructor, as in "Order". */
  jitscope_name descriptive_name; /* Anything else that tells such objects apart. */
  jitscope_name type_name;        /* The engine's own type, as in "JSObject". */
  jitscope_coarse_type coarse;
} jitscope_object_type;

#define JITSCOPE_IN_NURSERY 0x1u
#define JITSCOPE_SPACE_UNKNOWN 0x2u /* The host cannot tell whether it is in the nursery. */
#define JITSCOPE_NOT_FOLLOWED 0x4u  /* Its death will not be reported, so it has no lifetime. */

typedef struct jitscope_allocation {
  size_t struct_size;
  double probability; /* From jitscope_sample, or from the host's own sampler. Above 0, and up to 1. */
  uint64_t size;
  uint64_t address; /* Passed to the watcher, and not recorded. */
  uint32_t flags;
  uint32_t heap; /* As in jitscope_heap_collected. */
  jitscope_object_type type;

  /* By default the library walks the stack from the caller of jitscope_object_allocated. To skip the
   * allocator's frames, give the registers that an outer function will have when its call returns. On
   * arm64, a lower bound will do for `sp` here and for `caller_sp` below, such as the end of a frame record.
   */
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  /* Alternatively, give the whole stack, innermost frame first. */
  const jitscope_function* functions;
  size_t function_count;
} jitscope_allocation;

/* Reports a chosen object. Sets `*id` to a number that is unique in the process, or to 0 if neither a
 * recording nor the watcher took the object. `id` may be null. */
JITSCOPE_API jitscope_status jitscope_object_allocated(const jitscope_allocation* allocation, uint64_t* id);

/* The functions from here to jitscope_heap_marking_started take no lock and do not call malloc. They may
 * therefore be called while other threads are suspended at any point. They ignore ids that are 0 or
 * unknown. */

/* Replaces an object's type, for an engine that knows the type only after the object is initialised. */
JITSCOPE_API jitscope_status jitscope_object_typed(uint64_t id, const jitscope_object_type* type);

typedef struct jitscope_move {
  uint64_t id;
  uint64_t address; /* The new address. It is passed to the watcher, and not recorded. */
  int in_nursery;
} jitscope_move;

/* These report that objects have moved or died. Reports need only the move that takes an object out of the
 * nursery. */
JITSCOPE_API jitscope_status jitscope_objects_moved(const jitscope_move* moves, size_t count);
JITSCOPE_API jitscope_status jitscope_objects_freed(const uint64_t* ids, size_t count);

/* Reports that the host no longer tracks these objects. The effect is that of JITSCOPE_NOT_FOLLOWED. */
JITSCOPE_API jitscope_status jitscope_objects_abandoned(const uint64_t* ids, size_t count);

/* Call it after reporting a collection's moves and deaths. All other objects of `heap` then count as
 * survivors. A host with one heap uses 0. A collection is full if it covered all generations. */
JITSCOPE_API jitscope_status jitscope_heap_collected(uint32_t heap, int is_full);

/* Reports the start of a full collection that marks concurrently with the program. Objects allocated from now
 * on survive it without being examined, so their survival does not count as evidence of a leak. */
JITSCOPE_API jitscope_status jitscope_heap_marking_started(uint32_t heap);

typedef enum jitscope_object_event_type {
  JITSCOPE_OBJECT_ALLOCATED = 0,
  JITSCOPE_OBJECT_TYPED = 1,
  JITSCOPE_OBJECT_MOVED = 2,
  JITSCOPE_OBJECT_FREED = 3,
  JITSCOPE_OBJECT_ABANDONED = 4
} jitscope_object_event_type;

/* A pointer is null if it does not apply to the event's type. */
typedef struct jitscope_object_event {
  size_t struct_size;
  jitscope_object_event_type type;
  uint64_t id;
  const jitscope_allocation* allocation;
  const jitscope_object_type* object_type;
  const jitscope_move* move;
  /* Addresses for jitscope_lookup, innermost first. A frame that was given by name has the top bit set. */
  const uint64_t* stack;
  size_t stack_size;
} jitscope_object_event;

/* Runs on the thread that reports the event, so it can run on several threads at once. `event` and all that
 * it points to are valid only during the call. Objects that the callback itself reports are ignored. */
typedef void (*jitscope_object_callback)(void* context, const jitscope_object_event* event);

/* Sets the watcher, a callback that gets every object event, or changes its rate. A process has one watcher,
 * which works without a recording. While a recording samples allocations, the watcher gets the same objects,
 * at the recording's rate. Its own rate applies again afterwards.
 *
 * A null `sampling` removes the watcher. After that call returns JITSCOPE_OK, the callback is not running.
 * Returns JITSCOPE_BUSY if another watcher is set, or if called from the callback. */
JITSCOPE_API jitscope_status jitscope_watch_allocations(const jitscope_sampling* sampling,
                                                        jitscope_object_callback callback, void* context);

/* ---- Heap tracing ----
 *
 * The host reports every allocation and every change of a reference. From this trace, `jitscope lifetimes`
 * computes the last allocation at which each object was reachable.
 *
 * An object is identified by a nonzero number that no other object has at the same time, such as its address.
 * 0 is the null reference. Events take effect in the order of the calls, across all threads. If two threads
 * can race for one slot, each must therefore make its store and its call as one atomic step.
 *
 * These functions do not reject an inconsistent trace. The report counts the inconsistencies and gives their
 * positions. Once a function returns JITSCOPE_LOST, the trace has ended. */

typedef struct jitscope_trace_request {
  size_t struct_size;
  uint32_t every; /* A host that must scan for changes may scan only once per this many allocations. */
  int verify;     /* If set, the host should call jitscope_trace_marked from time to time. */
} jitscope_trace_request;

/* Returns JITSCOPE_OK under `jitscope record --exact-lifetimes`. `request` may be null. */
JITSCOPE_API jitscope_status jitscope_wants_heap_trace(jitscope_trace_request* request);

/* Starts the heap trace of the running recording, which can have only one. Report the objects that exist
 * already with jitscope_trace_adopted. From here on, samplers choose every object. `error_bound` is the
 * most allocations by which the host may report a change late. */
JITSCOPE_API jitscope_status jitscope_heap_trace_begin(uint64_t error_bound);

/* Ends the trace. Objects that are reachable now count as alive at exit. Ending the recording also ends the
 * trace. */
JITSCOPE_API jitscope_status jitscope_heap_trace_end(void);

/* Reports a new object, which has no references yet. This advances the trace's clock. `id` is 0, or an id
 * from jitscope_object_allocated, which gives the object a type and a stack. */
JITSCOPE_API jitscope_status jitscope_trace_born(uint64_t object, uint64_t size, uint64_t id);

/* Reports an object that is older than the trace. It has no references yet, and keeps others alive as any
 * object does. It does not advance the clock, and reports leave it out. */
JITSCOPE_API jitscope_status jitscope_trace_adopted(uint64_t object);

/* Reports that a strong reference in `object` changes. `slot` identifies the reference within the object.
 * Small numbers that are close together take the least space. */
JITSCOPE_API jitscope_status jitscope_trace_store(uint64_t object, uint64_t slot, uint64_t old_value,
                                                  uint64_t new_value);

/* Like jitscope_trace_store, for `count` consecutive slots. A null array means that all its values are
 * null. */
JITSCOPE_API jitscope_status jitscope_trace_copy(uint64_t object, uint64_t first_slot,
                                                 const uint64_t* old_values, const uint64_t* new_values,
                                                 size_t count);

/* Reports that a root changes: a global, a strong handle or a local. A new root has an `old_value` of 0, and
 * a dropped root has a `new_value` of 0. */
JITSCOPE_API jitscope_status jitscope_trace_root(uint64_t old_value, uint64_t new_value);

/* Lists the objects held by roots whose changes the host does not report, such as stacks. Call it after each
 * jitscope_trace_born, and after jitscope_trace_revived. */
JITSCOPE_API jitscope_status jitscope_trace_held(const uint64_t* objects, size_t count);

/* Call it before a root takes objects that may have been unreachable, as when a finalizer runs or a weak
 * reference is read. Plain weak references need no other call. */
JITSCOPE_API jitscope_status jitscope_trace_revived(const uint64_t* objects, size_t count);

/* Sets an entry of a weak table. The entry keeps `value` alive while both `table` and `key` are reachable.
 * These slot numbers are separate from those of jitscope_trace_store. */
JITSCOPE_API jitscope_status jitscope_trace_ephemeron(uint64_t table, uint64_t slot, uint64_t key,
                                                      uint64_t value);

/* Reports that the program or the collector has cleared such an entry, or a plain weak reference. */
JITSCOPE_API jitscope_status jitscope_trace_weak_cleared(uint64_t table, uint64_t slot);

/* These report a collection of any part of the heap. Its moves all take effect at its end, so use the
 * objects' old numbers until then. References and roots follow a moved object without further calls. */
JITSCOPE_API jitscope_status jitscope_trace_collection_begin(void);
JITSCOPE_API jitscope_status jitscope_trace_moved(uint64_t from, uint64_t to);
JITSCOPE_API jitscope_status jitscope_trace_freed(const uint64_t* objects, size_t count);
JITSCOPE_API jitscope_status jitscope_trace_collection_end(void);

/* Lists all objects that a full mark reaches. Call it right after jitscope_trace_born, and include the new
 * object. The report checks its lifetimes against this list. */
JITSCOPE_API jitscope_status jitscope_trace_marked(const uint64_t* objects, size_t count);

/* For a host that cannot call jitscope_trace_revived, because it does not see the reads of some weak
 * references. Reports that such a read has brought back an object that a mark had missed, so that the check
 * does not count its death as late. It changes no lifetime. */
JITSCOPE_API jitscope_status jitscope_trace_regained(uint64_t object);

/* ---- Heap snapshots ----
 *
 * The host walks its heap and describes each object and its references. One thread must make all the calls
 * for a snapshot, and that thread is not sampled meanwhile. These functions call malloc, and they wait if the
 * recording's buffer is full. */

/* Returns nonzero if `jitscope record --heap` wants a snapshot at exit. Take it while the program's globals
 * are still alive. */
JITSCOPE_API int jitscope_wants_snapshot_at_exit(void);

/* Called when `jitscope record` wants a snapshot of each heap. It runs on a thread of the library, with all
 * signals blocked. It may have other threads make the snapshots, but must not return until they are done. */
typedef void (*jitscope_snapshot_hook)(void);

/* Call it once, after jitscope_attach. A second call returns JITSCOPE_BUSY. */
JITSCOPE_API jitscope_status jitscope_set_snapshot_hook(jitscope_snapshot_hook hook);

typedef struct jitscope_snapshot jitscope_snapshot;

/* From a worker or a launcher; `jitscope heap` does not show it first. */
#define JITSCOPE_SNAPSHOT_SECONDARY 0x1u
/* The host supplies a file in a format that `jitscope heap` reads. */
#define JITSCOPE_SNAPSHOT_BYTES 0x2u

/* Zero is the default for every field. */
typedef struct jitscope_snapshot_options {
  size_t struct_size;
  uint32_t flags;
  uint64_t memory_needed; /* An estimate of the bytes of memory needed to make the snapshot. */
  /* If set, this gets the snapshot instead of the recording. The bytes form a file for `jitscope heap`. It
   * must take all the bytes and return 0, or return an errno. */
  int (*write)(void* context, const void* data, size_t size);
  void* context;
} jitscope_snapshot_options;

/* Starts a snapshot. `options` may be null. If less than `memory_needed` is free, this records a warning and
 * returns JITSCOPE_SYSTEM_ERROR with errno ENOMEM. Call jitscope_snapshot_end only if this returned
 * JITSCOPE_OK. */
JITSCOPE_API jitscope_status jitscope_snapshot_begin(const jitscope_snapshot_options* options,
                                                     jitscope_snapshot** snapshot);

typedef struct jitscope_node {
  size_t struct_size;
  uint64_t key; /* Any number that no other object of the snapshot has, such as its address. */
  uint64_t size;
  jitscope_text type;
  jitscope_text name; /* A function's name, or a string's content (the first 1,024 bytes are kept). */
  int is_string;
} jitscope_node;

typedef struct jitscope_edge {
  size_t struct_size;
  uint64_t to;         /* The key of the target, which may be described later. */
  jitscope_text field; /* If empty, the edge is the array element at `index`. */
  uint64_t index;
  int is_weak;
} jitscope_edge;

/* These add to a snapshot. An edge starts at the node that was added last. A root has a `kind`, such as
 * "stack". An ephemeron's value lives as long as its key. After one of these four or jitscope_snapshot_bytes
 * fails, the snapshot is lost, and all five return the same status. */
JITSCOPE_API jitscope_status jitscope_snapshot_node(jitscope_snapshot* snapshot, const jitscope_node* node);
JITSCOPE_API jitscope_status jitscope_snapshot_edge(jitscope_snapshot* snapshot, const jitscope_edge* edge);
JITSCOPE_API jitscope_status jitscope_snapshot_root(jitscope_snapshot* snapshot, const char* kind,
                                                    const jitscope_edge* edge);
JITSCOPE_API jitscope_status jitscope_snapshot_ephemeron(jitscope_snapshot* snapshot, uint64_t key,
                                                         uint64_t value);

/* With JITSCOPE_SNAPSHOT_BYTES, call this instead of the four functions above. */
JITSCOPE_API jitscope_status jitscope_snapshot_bytes(jitscope_snapshot* snapshot, const void* data,
                                                     size_t size);

/* Ends the snapshot and frees it. `failure` is null, or the reason why the host gave up. */
JITSCOPE_API jitscope_status jitscope_snapshot_end(jitscope_snapshot* snapshot, const char* failure);

/* ---- The entry hook ----
 *
 * A function that can be hooked starts with an entry site of JITSCOPE_ENTRY_SITE_SIZE bytes. A site that
 * is off does nothing. A site that is on calls the library's entry stub through a thread-local pointer. The
 * site therefore contains no address, works at any distance from the stub, and can move with its function.
 * After loading code from a cache or a snapshot, a host only needs to set its sites again.
 *
 * On x86-64, a site is one instruction. It preserves all general registers, and xmm0 to xmm15 at their full
 * width. It accepts any stack alignment.
 *
 * On arm64, a site is six instructions, and comes before the one that signs the return address. It preserves
 * v0 to v31, and all general registers but x16 and x17. It does not preserve SVE's wider registers. A
 * function that makes calls must keep its return address on the stack meanwhile.
 *
 * Neither preserves the flags. The functions in this section are safe in a signal handler or an entry hook,
 * and work even if nothing is recording. */

#ifdef __aarch64__
#define JITSCOPE_ENTRY_SITE_SIZE 24
#else
#define JITSCOPE_ENTRY_SITE_SIZE 8

/* Returns the bytes of a site, in memory order, for an assembler to emit. Only x86-64 has this function. */
JITSCOPE_API uint64_t jitscope_entry_site(int on);
#endif

/* Writes a site that is on or off, into code or into an assembler's buffer. A site that is there already
 * changes with a single store, so other threads may be running it. `site` must be writable and aligned to 8
 * bytes. It may be in a second mapping of the code. On arm64 this invalidates the instruction cache for
 * `site`, and the host must do so for any other address of the same code. */
JITSCOPE_API jitscope_status jitscope_set_entry_site(void* site, int on);

/* Returns the stub's address, for a host that emits its own call instruction. That instruction must end
 * JITSCOPE_ENTRY_SITE_SIZE bytes into the function. On arm64, x17 must hold the function's return address. */
JITSCOPE_API uint64_t jitscope_entry_stub(void);

/* Runs when a function whose site is on is entered. `function` is the address of the site. The hook may
 * overwrite `*return_address_location` to divert the function's return. It must not cause a collection, or
 * call code whose site is on. */
typedef void (*jitscope_entry_hook)(uint64_t function, uint64_t* return_address_location);

/* Sets the process's only entry hook. Null clears it, but another thread may still be running it afterwards.
 * Returns JITSCOPE_BUSY if a hook is already set, or while call tracing is using the stub. */
JITSCOPE_API jitscope_status jitscope_set_entry_hook(jitscope_entry_hook hook);

/* ---- Call tracing ----
 *
 * To see a function return, the tracer replaces its return address with the address of a thunk. It does so
 * for each function whose site is on. longjmp, C++ exceptions and debuggers all pass through these diverted
 * returns.
 *
 * jitscope_code_moved updates the diverted returns that lead into the moved code. A collector that relocates
 * return addresses must therefore skip each one for which jitscope_return_address returns a different
 * value. */

/* Returns nonzero if calls of `function` are being traced, in which case its site should be on. With null,
 * returns nonzero if any calls are traced. Pausing the recording does not change the answer. */
JITSCOPE_API int jitscope_wants_calls(const jitscope_function* function);

/* Like jitscope_wants_calls, for a function of the runtime itself. Such a function is traced only if a glob
 * matches it. */
JITSCOPE_API int jitscope_wants_runtime_calls(const jitscope_function* function);

/* Tells the report that a wanted function cannot be traced. A function without a name stands for its whole
 * file. */
JITSCOPE_API jitscope_status jitscope_not_traced(const jitscope_function* function, const char* reason);

/* Returns the real return address for a value read from a stack, whether or not it was diverted. A signed
 * address must be stripped first. Safe in a signal handler. */
JITSCOPE_API uint64_t jitscope_return_address(uint64_t value);

/* Gets the id with which an interpreter reports calls of `function`. It works even if nothing is recording,
 * and the id is valid for the life of the process. Equal functions share an id, whether they are interpreted
 * or compiled. */
JITSCOPE_API jitscope_status jitscope_function_id(const jitscope_function* function, uint32_t* id);

/* These report a call without using the stub. Leaving a function also ends any calls that are still open
 * inside it. These two functions and the next two are safe in a signal handler. */
JITSCOPE_API void jitscope_enter(uint32_t id);
JITSCOPE_API void jitscope_leave(uint32_t id);

/* Like jitscope_enter, but does not count a call. Use it to resume a generator or an async function that
 * called jitscope_leave when it was suspended. */
JITSCOPE_API void jitscope_reenter(uint32_t id);

/* Returns nonzero if calls are counted and not timed, as under `record --calls --counts-only`. Returns are
 * then not diverted, and jitscope_leave and jitscope_reenter do nothing, so a host can leave those calls out.
 */
JITSCOPE_API int jitscope_wants_counts_only(void);

/* Lets generated code count a call without calling the library. It sets `*counters` to an array that belongs
 * to the calling thread, and returns its length. Adding 1 to the element with a function's id counts a call.
 * Do so only for a function that jitscope_wants_calls selects, and use jitscope_enter for an id past the end.
 *
 * The array is valid until the thread ends. The length is 0 unless jitscope_wants_counts_only, and it can be
 * 0 when many threads have such an array. */
JITSCOPE_API uint32_t jitscope_call_counters(uint64_t** counters);

/* Call it after a longjmp, to end the diverted calls that the jump skipped. Otherwise they end at a later
 * traced event. */
JITSCOPE_API void jitscope_unwound(void);

/* The inline versions skip the function call while no calls are traced. Only they should read
 * jitscope_may_trace. */
extern JITSCOPE_API int jitscope_may_trace;
#define JITSCOPE_MAY_TRACE() __builtin_expect(__atomic_load_n(&jitscope_may_trace, __ATOMIC_RELAXED), 0)
static __inline__ void jitscope_enter_inline(uint32_t id) {
  if (JITSCOPE_MAY_TRACE()) jitscope_enter(id);
}
static __inline__ void jitscope_leave_inline(uint32_t id) {
  if (JITSCOPE_MAY_TRACE()) jitscope_leave(id);
}

/* ---- Outputs ---- */

typedef enum jitscope_output {
  JITSCOPE_OUTPUT_RECORDING = 0, /* profile.jitscope */
  JITSCOPE_OUTPUT_PERF_MAP = 1,  /* perf-PID.map. Without a prefix, the file goes in /tmp. */
  JITSCOPE_OUTPUT_JITDUMP = 2    /* jit-PID.dump. Without a prefix, the file goes in $JITDUMPDIR if set. */
} jitscope_output;

/* Says where outputs are written. Set all three callbacks, or set none to get files. Each callback returns 0
 * or an errno.
 *
 * `open` runs inside jitscope_start. `write` and `close` run on a separate thread for each stream. Every
 * successful `open` is followed by a `close`. `write` must take all the bytes or fail. `name` and `data` are
 * valid only during the call.
 *
 * The callbacks must not wait for a thread that reports events. Inside them, functions that change code,
 * chunks, subscriptions or outputs return JITSCOPE_BUSY. */
typedef struct jitscope_streams {
  size_t struct_size;
  const char* prefix; /* Goes before every name, as in "/var/log/vm-". Copied; may be null. */
  void* context;      /* Owned by the caller. It must stay valid while any output runs. */
  int (*open)(void* context, const char* name, void** stream);
  int (*write)(void* stream, const void* data, size_t size);
  int (*close)(void* stream);
} jitscope_streams;

/* Sets the destination of outputs that start later. A second call in a process returns JITSCOPE_BUSY. */
JITSCOPE_API jitscope_status jitscope_set_streams(const jitscope_streams* streams);

/* What a thread does when a stream's buffer is full. Samples never wait. */
typedef enum jitscope_when_full {
  JITSCOPE_WHEN_FULL_BLOCK = 0,
  JITSCOPE_WHEN_FULL_DROP = 1 /* The event is counted, and its function returns JITSCOPE_LOST. */
} jitscope_when_full;

/* Flags for a recording. Most correspond to an option of `jitscope record`. */
#define JITSCOPE_START_PAUSED 0x1u
#define JITSCOPE_WALL 0x2u
#define JITSCOPE_CPU_TIMER 0x4u  /* Never try perf_event_open. */
#define JITSCOPE_NO_SAMPLES 0x8u /* Record events alone; no signal handler is installed. */
#define JITSCOPE_CALLS 0x10u
#define JITSCOPE_CALLS_TIMELINE 0x20u     /* Implies JITSCOPE_CALLS. */
#define JITSCOPE_CALLS_SYSTEM_CLOCK 0x40u /* Never time calls with the cycle counter. */

/* Zero is the default for every field. */
typedef struct jitscope_options {
  size_t struct_size;
  const char* name;   /* Replaces the output's default name. */
  size_t buffer_size; /* From 16 KiB to 1 GiB; 8 MiB by default. */
  jitscope_when_full when_full;
  /* The remaining fields apply only to recordings. */
  uint32_t flags;
  uint32_t hz;       /* Up to 20,000; 1,000 by default. */
  const char* calls; /* Which calls to trace, as in --calls=GLOB,... */
} jitscope_options;

/* Starts an output: opens its stream, replays kept code to it, and returns once it is running. `options` may
 * be null.
 *
 * Returns JITSCOPE_BUSY if the output is already running, or if another release of the library was loaded
 * into the process first. Under `jitscope record`, starting a recording joins that one, as jitscope_attach
 * does, and returns JITSCOPE_BUSY. The host can neither pause nor stop that recording. */
JITSCOPE_API jitscope_status jitscope_start(jitscope_output output, const jitscope_options* options);

/* While a recording is paused it takes no samples or allocations, and neither counts nor times calls. */
JITSCOPE_API jitscope_status jitscope_pause(void);
JITSCOPE_API jitscope_status jitscope_resume(void);

/* Stops an output, and returns once all data is written and the stream is closed. Returns
 * JITSCOPE_SYSTEM_ERROR if the output failed at any time. The output can then be started again. At exit(),
 * running outputs get five seconds to finish. */
JITSCOPE_API jitscope_status jitscope_stop(jitscope_output output);

typedef struct jitscope_output_state {
  size_t struct_size;
  int running;       /* A stream that fails ends its output at once. */
  int error;         /* The errno of that failure, or 0. */
  uint64_t bytes;    /* Written so far. */
  uint64_t lost;     /* Events and samples that were dropped. */
  char message[512]; /* A description of the failure, or "". */
} jitscope_output_state;

/* Gets the state of `output` since its last jitscope_start. It also works after the output failed or was
 * stopped. */
JITSCOPE_API jitscope_status jitscope_get_state(jitscope_output output, jitscope_output_state* state);

/* ---- Stack walks ---- */

/* The frame is inlined into the next one. */
#define JITSCOPE_FRAME_INLINED 0x1u
/* The frame runs compiled code that was not announced. `jitscope jit` counts that code once. */
#define JITSCOPE_FRAME_COMPILED 0x2u

/* A frame that only the host can see, such as an interpreter's. */
typedef struct jitscope_named_frame {
  size_t struct_size;
  /* Any address in the frame's part of the stack. It orders it among native frames. */
  uint64_t stack_address;
  jitscope_code_kind kind;
  uint32_t flags;
  jitscope_text tier;
  jitscope_function function;
  uint32_t line; /* The line that the frame is executing. */
} jitscope_named_frame;

/* A frame that has neither an unwind table nor frame rules. The sampler passes it to the frame hook, and then
 * follows the frame pointer to its caller. */
typedef struct jitscope_frame {
  size_t struct_size;
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  /* The general registers in DWARF order if the frame was interrupted, or null if it made a call. x86-64 has
   * 16. On arm64 they are x0 to x30, and then sp. */
  const uint64_t* registers;
  /* Copies memory, and returns 0 instead of faulting. */
  int (*read)(const struct jitscope_frame* frame, uint64_t address, void* out, size_t size);
  void* reader; /* For the functions of this struct. */

  /* The hook may set this to the address to report instead of `pc`, such as the current bytecode. */
  uint64_t location;
  /* The hook may set this to 1 if the interrupted code has no frame, so that `fp` is its caller's. On arm64,
   * x30 then has its return address. */
  int frameless;

  /* Like `read`, but several times faster. Use it only for memory that cannot be unmapped while the frame's
   * thread is stopped, such as the objects that the frame keeps alive. */
  int (*read_live)(const struct jitscope_frame* frame, uint64_t address, void* out, size_t size);
  /* Adds an async function that waits for the function that this frame has called. It becomes that function's
   * caller in the stack. Add the innermost first. `address` is a place in the awaiter's code. */
  void (*add_awaiter)(const struct jitscope_frame* frame, uint64_t address);

  /* Describes this frame by name, for code that was not announced. Add inlined functions first, from the
   * innermost. `stack_address` is ignored. */
  void (*add_frame)(const struct jitscope_frame* frame, const jitscope_named_frame* named);
  /* A hook that unwinds the frame itself sets these to the registers that the caller will have when the frame
   * returns. If it cannot, it sets only `caller_sp`, to `sp`, and the stack ends here as incomplete. */
  uint64_t caller_pc;
  uint64_t caller_sp;
  uint64_t caller_fp;
} jitscope_frame;

/* Returns nonzero if the frame hook should add awaiters, as under `record --async`. */
JITSCOPE_API int jitscope_wants_awaiters(void);

/* Runs in a signal handler. Under --wall, it also runs on a thread other than the one being sampled. */
typedef void (*jitscope_frame_hook)(jitscope_frame* frame);

/* Sets the process's only frame hook. Null clears it. It may be called before jitscope_attach, and is safe in
 * a signal handler. */
JITSCOPE_API void jitscope_set_frame_hook(jitscope_frame_hook hook);

/* The stack of a thread that is about to be sampled. Only the stack hook may call its functions. */
typedef struct jitscope_stack {
  size_t struct_size;
  uint32_t tid;
  /* 0 if the hook is looking at a waiting thread, under --wall. That thread may wake at any moment, so access
   * its data only through `read`. */
  int is_own_thread;
  uint64_t pc;
  uint64_t sp;
  uint64_t fp; /* 0 if unknown. */

  /* Copies memory, and returns 0 instead of faulting. */
  int (*read)(const struct jitscope_stack* stack, uint64_t address, void* out, size_t size);
  /* Adds a frame. Add the innermost first. Returns 0 when there is no room for more. */
  int (*add_frame)(struct jitscope_stack* stack, const jitscope_named_frame* frame);
  /* Adds an entry into generated code: the registers that the calling native function will have when that
   * code returns. Add the innermost first. */
  void (*add_entry)(struct jitscope_stack* stack, uint64_t pc, uint64_t sp, uint64_t fp);
  void* walker; /* For the three functions above. */

  /* The hook may set this to 1 if its frames cover all generated code. The sampler then skips that code, and
   * resumes its walk at the next entry. */
  int names_generated_code;
} jitscope_stack;

/* Runs once for each sample, before the stack is walked, in a signal handler or on another thread. It also
 * runs inside jitscope_object_allocated. It is never re-entered on the same thread. */
typedef void (*jitscope_stack_hook)(jitscope_stack* stack);

/* Like jitscope_set_frame_hook, for the stack hook. */
JITSCOPE_API void jitscope_set_stack_hook(jitscope_stack_hook hook);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
