/* jitscope: tell the profiler what a JIT and its collector do. docs/embedding.md is the guide.
 *
 * Unless a function says otherwise:
 *  - it may be called from any thread;
 *  - it may be called during a collection, if that does not suspend threads inside this library or malloc;
 *  - it may not be called from a signal handler or an entry hook;
 *  - it borrows its arguments only until it returns;
 *  - it returns JITSCOPE_NOT_RECORDING, at the cost of a load and a branch, when nothing wants its event.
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

#define JITSCOPE_VERSION_MAJOR 0
#define JITSCOPE_VERSION_MINOR 5

#define JITSCOPE_API __attribute__((visibility("default")))

typedef enum jitscope_status {
  JITSCOPE_OK = 0,
  JITSCOPE_NOT_RECORDING = 1,
  JITSCOPE_INVALID_ARGUMENT = 2,
  JITSCOPE_LOST = 3,         /* There was no room for the event. Reports show the loss. */
  JITSCOPE_SYSTEM_ERROR = 4, /* errno has the cause. */
  JITSCOPE_BUSY = 5,         /* It is in use, or the caller is a callback that may not do this. */
  JITSCOPE_NOT_FOUND = 6     /* No such code or chunk is known. */
} jitscope_status;

/* A phrase for the status, which the library owns. Safe in a signal handler. */
JITSCOPE_API const char* jitscope_status_text(jitscope_status status);

/* Text that need not end in a zero byte. `data` may be null when `size` is 0. */
typedef struct jitscope_text {
  const char* data;
  size_t size;
} jitscope_text;

/* ---- The process ---- */

/* Names the runtime; call it once, before any code is generated. Under `jitscope record` it joins the
 * recording and starts sampling all threads; otherwise it returns JITSCOPE_NOT_RECORDING. It also starts
 * the outputs that JITSCOPE_PERF names in the environment. Later calls change nothing. A child made by
 * fork() is not recorded, unless it calls jitscope_start. */
JITSCOPE_API jitscope_status jitscope_attach(const char* runtime, const char* version);

/* Whether anything wants events, so that a host can skip preparing them. It is also true while a recording
 * is paused, and for good once calls have been traced. Safe in a signal handler. */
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
  JITSCOPE_UNRECORDED_EVENTS = 31 /* All of the above. */
};

/* Adds a warning that explains why this process cannot report `kinds`. Reports then show those kinds as
 * "not recorded" instead of as a count of 0. */
JITSCOPE_API jitscope_status jitscope_warn_unrecorded(const char* message, uint32_t kinds);

typedef enum jitscope_activity {
  JITSCOPE_ACTIVITY_GC = 1,
  JITSCOPE_ACTIVITY_COMPILE = 2,
  JITSCOPE_ACTIVITY_SDK = 3, /* A tool that the runtime runs beside the program, with all that it causes. */
  JITSCOPE_ACTIVITY_PROFILER = 4 /* Work that the runtime does only because it is being recorded. */
} jitscope_activity;

/* Counts time below native functions whose demangled name starts with `prefix` as `activity`. Like the
 * next function's, this rule is also kept for recordings that start later. */
JITSCOPE_API jitscope_status jitscope_classify_symbols(const char* prefix, jitscope_activity activity);

/* Gives `top` a sentence to show when much time is spent below stubs or native functions whose name starts
 * with `prefix`: what that means for the program's author. Prefixes with the same advice add up. */
JITSCOPE_API jitscope_status jitscope_explain_symbols(const char* prefix, const char* advice);

/* ---- Code ---- */

typedef enum jitscope_code_kind {
  JITSCOPE_CODE_FUNCTION = 0,   /* Machine code or bytecode for a function or method of the program. */
  JITSCOPE_CODE_STUB = 1,       /* A helper of the runtime. */
  JITSCOPE_CODE_DISPATCH = 2,   /* Part of an interpreter: its time belongs to the frame that it runs. */
  JITSCOPE_CODE_TRAMPOLINE = 3, /* Glue between functions. */
  JITSCOPE_CODE_UNKNOWN = 4     /* Anything else that the runtime generated. */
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

/* Where the caller is while the bytes from `offset` up to the next rule run. Offsets must not decrease. An
 * epilogue needs no rule if it is `leave` or `add rsp`, followed at once by a return or a jump. */
typedef struct jitscope_frame_rule {
  uint32_t offset;
  uint32_t uses_fp;        /* 1 if the frame is addressed from rbp, 0 if from rsp. */
  uint32_t return_address; /* How many bytes above that register it is. */
  uint32_t saved_fp; /* How many bytes below the return address the caller's rbp is; 0 if still in rbp. */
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
  void* user_data; /* Not looked at; lookups and subscribers get it back. */
  /* For code that keeps no frame pointer. Only the sampler gets these. */
  const jitscope_frame_rule* frame_rules;
  size_t frame_rule_count;
} jitscope_code;

/* Announces code once its bytes are in place, and before it runs. It replaces all code that it overlaps. */
JITSCOPE_API jitscope_status jitscope_code_added(const jitscope_code* code);

/* The code that starts at `from` now starts at `to`. If a collection is under way, the old address also
 * keeps its name until that ends, since stacks are updated later than code is copied. If no code has that
 * start and size, both ranges become unknown, reports count it, and while code is kept the result is
 * JITSCOPE_NOT_FOUND. */
JITSCOPE_API jitscope_status jitscope_code_moved(uint64_t from, uint64_t to, uint64_t size);

/* Retires all code that overlaps the range. No thread may return into the range afterwards. */
JITSCOPE_API jitscope_status jitscope_code_removed(uint64_t start, uint64_t size);

/* Bracket the announcement of code that predates the recording, for a host that can list its own. What the
 * calling thread adds in between does not count as compiled, and the thread is not sampled meanwhile. Code
 * whose positions were not known in time can be added again in between, with them; reports count it once. */
JITSCOPE_API jitscope_status jitscope_existing_code_begin(void);
JITSCOPE_API jitscope_status jitscope_existing_code_end(void);

/* With 1, the library keeps a copy of all code that is announced from now on, whether or not anything
 * records. It replays that code to outputs and subscribers that start later, and answers jitscope_lookup
 * from it. With 0 it stops. Call tracing and the perf outputs keep code too, while they run. */
JITSCOPE_API jitscope_status jitscope_keep_code(int keep);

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
  /* For code that was never announced: with a name here, `address` and `inlined_call` are not used. */
  jitscope_function function;
  jitscope_text tier;
  jitscope_text file; /* Of `line`, if that is not the function's own. */
} jitscope_deopt;

JITSCOPE_API jitscope_status jitscope_code_deoptimized(const jitscope_deopt* deopt);

/* ---- Binaries ---- */

/* An ELF file in memory. The sampler finds those of the dynamic loader by itself; describe one to say more
 * about it, or if the host has mapped it. The file is read outside the program, and only for sampled code. */
typedef struct jitscope_binary {
  size_t struct_size;
  uint64_t address;     /* Any address in it; with `path`, that of its ELF header. */
  const char* path;     /* Null if the dynamic loader has loaded it. */
  uint64_t file_offset; /* Where it starts, if it is part of a larger file. */
  /* Each of the rest may be null. */
  const char* name;        /* What to call code that has no symbol, such as "[our engine]". */
  const char* symbol_file; /* Names for a stripped file; docs/embedding.md has the format. */
  const char* tier;        /* Makes its functions the program's own, compiled ahead of time. */
} jitscope_binary;

/* Call it before the binary's code can be sampled; that may be before jitscope_attach. It is kept for
 * recordings that start later, until another is described at the same place. Returns JITSCOPE_NOT_FOUND if
 * there is no such binary at `address`. */
JITSCOPE_API jitscope_status jitscope_binary_added(const jitscope_binary* binary);

/* ---- Subscribers ---- */

typedef enum jitscope_code_event_type {
  JITSCOPE_EVENT_ADDED = 0,
  JITSCOPE_EVENT_MOVED = 1,
  JITSCOPE_EVENT_REMOVED = 2 /* All code that overlaps the range is gone; it may be a whole chunk. */
} jitscope_code_event_type;

typedef struct jitscope_code_event {
  size_t struct_size;
  jitscope_code_event_type type;
  int existing; /* The code was there before the subscription or the recording. */
  uint64_t start;
  uint64_t size;
  uint64_t to;               /* Where moved code is now. */
  const jitscope_code* code; /* Added code; null for the other types. */
} jitscope_code_event;

/* Runs on the thread that caused the event, one event at a time, and borrows all of `event`. Functions that
 * change code, chunks, subscriptions or outputs return JITSCOPE_BUSY inside it. */
typedef void (*jitscope_code_callback)(void* context, const jitscope_code_event* event);

/* With `replay`, the callback first gets all kept code, before this returns. `context` stays the caller's.
 * Returns JITSCOPE_BUSY if this pair is subscribed already. */
JITSCOPE_API jitscope_status jitscope_subscribe(jitscope_code_callback callback, void* context, int replay);

/* Once this has returned JITSCOPE_OK, the callback is not running and will not run again. */
JITSCOPE_API jitscope_status jitscope_unsubscribe(jitscope_code_callback callback, void* context);

/* ---- Chunks ---- */

/* A chunk is a region that the host fills with code. Chunks are remembered even when nothing records, so
 * these two always take a lock. A new chunk destroys any that it overlaps. */
JITSCOPE_API jitscope_status jitscope_chunk_created(uint64_t start, uint64_t size);

/* Retires the chunk that starts at `start`, and all code in it. */
JITSCOPE_API jitscope_status jitscope_chunk_destroyed(uint64_t start);

/* As jitscope_code_added, for a buffer that lies within one chunk; any other gives JITSCOPE_NOT_FOUND and is
 * ignored. Buffers may come in any order. One without a name is called after its kind, as in "[stub]". */
JITSCOPE_API jitscope_status jitscope_buffer_added(const jitscope_code* code);

typedef struct jitscope_buffer {
  size_t struct_size;
  /* The caller may set these two to get the name. It ends in a zero byte, and is cut between characters. */
  char* name;
  size_t name_capacity;

  uint64_t start;
  uint64_t size;
  void* user_data;
  jitscope_code_kind kind;
} jitscope_buffer;

/* Find the kept code (see jitscope_keep_code) or the chunk at `address`, or return JITSCOPE_NOT_FOUND. They
 * never wait, and are safe in a signal handler or an entry hook while any thread is changing code. */
JITSCOPE_API jitscope_status jitscope_lookup(uint64_t address, jitscope_buffer* buffer);
JITSCOPE_API jitscope_status jitscope_lookup_chunk(uint64_t address, uint64_t* start, uint64_t* size);

/* ---- Collections and markers ---- */

/* The prologue and epilogue of a collection that pauses the calling thread. `kind` is a word such as
 * "minor"; `reason` may be null. Both are safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_gc_begin(const char* kind, const char* reason);
JITSCOPE_API jitscope_status jitscope_gc_end(void);

/* As jitscope_gc_end, for a collector that tells its reason only then. */
JITSCOPE_API jitscope_status jitscope_gc_end_with_reason(const char* reason);

/* Mark a moment or a span of the calling thread, such as a request. Spans nest. `detail` may be null.
 * All three are safe in a signal handler. */
JITSCOPE_API jitscope_status jitscope_mark(const char* name, const char* detail);
JITSCOPE_API jitscope_status jitscope_span_begin(const char* name, const char* detail);
JITSCOPE_API jitscope_status jitscope_span_end(void);

/* ---- Allocations ----
 *
 * The host asks jitscope_sample about each new object, and reports those that are chosen. Each gets an id,
 * which the host keeps beside a weak pointer, to tell when the object moves and when it is freed. */

typedef enum jitscope_sampling_mode {
  JITSCOPE_SAMPLE_BY_BYTES = 0, /* A Poisson process, so a larger object has a larger chance. */
  JITSCOPE_SAMPLE_BY_OBJECT = 1,
  JITSCOPE_SAMPLE_ALL = 2
} jitscope_sampling_mode;

#define JITSCOPE_DEFAULT_INTERVAL 524288u
#define JITSCOPE_MAX_INTERVAL 1073741824u

typedef struct jitscope_sampling {
  size_t struct_size;
  jitscope_sampling_mode mode;
  uint64_t interval;  /* By bytes: the mean distance between samples, from 1 to JITSCOPE_MAX_INTERVAL. */
  double probability; /* By object: from 0 to 1. */
  uint64_t seed;      /* If not 0, the choices can be repeated. */
} jitscope_sampling;

/* Makes the running recording take allocations, until it ends or this is called with null. Returns
 * JITSCOPE_BUSY if `jitscope record` has chosen a rate. */
JITSCOPE_API jitscope_status jitscope_record_allocations(const jitscope_sampling* sampling);

/* Gives the rate that holds now: the recording's, also while it is paused, or else the watcher's. */
JITSCOPE_API jitscope_status jitscope_get_sampling(jitscope_sampling* sampling);

/* Chooses objects for one thread at a time. It follows every change of the rate. */
typedef struct jitscope_sampler {
  uint64_t countdown; /* Only for jitscope_sample. */
} jitscope_sampler;

/* These work whether or not anything records. The first returns null if there is no memory. */
JITSCOPE_API jitscope_sampler* jitscope_sampler_create(void);
JITSCOPE_API void jitscope_sampler_destroy(jitscope_sampler* sampler);

/* One word counts down both objects and bytes. Generated code may do the same as jitscope_sample. */
#define JITSCOPE_COUNTDOWN_OBJECT (UINT64_C(1) << 40)
#define JITSCOPE_COUNTDOWN_EXPIRED (UINT64_C(1) << 63 | UINT64_C(1) << 39)
JITSCOPE_API double jitscope_sampler_expired(jitscope_sampler* sampler, uint64_t size);

/* Returns 0 unless the object is chosen, and else the chance that it had. `size` is below 512 GiB. */
static __inline__ double jitscope_sample(jitscope_sampler* sampler, uint64_t size) {
  const uint64_t left =
      __atomic_load_n(&sampler->countdown, __ATOMIC_RELAXED) - (JITSCOPE_COUNTDOWN_OBJECT + size);
  if (__builtin_expect((left & JITSCOPE_COUNTDOWN_EXPIRED) != 0, 0))
    return jitscope_sampler_expired(sampler, size);
  __atomic_store_n(&sampler->countdown, left, __ATOMIC_RELAXED);
  return 0;
}

/* Text in either encoding, or in neither for none. It is recorded up to 512 bytes of UTF-8. */
typedef struct jitscope_name {
  const char* utf8;
  const uint16_t* utf16;
  size_t size; /* In code units; 0 if it ends in a zero. */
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
  jitscope_name descriptive_name; /* What else tells such objects apart. */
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
  uint64_t address; /* Only the watcher gets it. */
  uint32_t flags;
  uint32_t heap; /* As in jitscope_heap_collected. */
  jitscope_object_type type;

  /* The stack is that of the caller. To leave out the allocator's frames, give the registers of an outer
   * function as they will be when its call returns. */
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  /* Or give the whole stack, innermost first. */
  const jitscope_function* functions;
  size_t function_count;
} jitscope_allocation;

/* Sets `*id` to a number that no other object of the process gets, or to 0 if nothing took the object. `id`
 * may be null. */
JITSCOPE_API jitscope_status jitscope_object_allocated(const jitscope_allocation* allocation, uint64_t* id);

/* The rest of this section takes no lock and does not call malloc, so it may be called while other threads
 * are suspended anywhere. Ids that are 0 or unknown are ignored. */

/* Replaces the type, for an engine that knows it only once the object is initialised. */
JITSCOPE_API jitscope_status jitscope_object_typed(uint64_t id, const jitscope_object_type* type);

typedef struct jitscope_move {
  uint64_t id;
  uint64_t address; /* Where it is now; only the watcher gets it. */
  int in_nursery;
} jitscope_move;

/* Reports need only the move that takes an object out of the nursery. */
JITSCOPE_API jitscope_status jitscope_objects_moved(const jitscope_move* moves, size_t count);
JITSCOPE_API jitscope_status jitscope_objects_freed(const uint64_t* ids, size_t count);

/* The host can no longer follow these, as if they had had JITSCOPE_NOT_FOLLOWED. */
JITSCOPE_API jitscope_status jitscope_objects_abandoned(const uint64_t* ids, size_t count);

/* Call it after a collection's moves and deaths: all other objects of `heap` have survived it. A host with
 * one heap uses 0. A collection is full if it looked at all generations. */
JITSCOPE_API jitscope_status jitscope_heap_collected(uint32_t heap, int is_full);

/* For a full collection that runs beside the program. What is born from now on survives it without being
 * looked at, and so is no sign of a leak. */
JITSCOPE_API jitscope_status jitscope_heap_marking_started(uint32_t heap);

typedef enum jitscope_object_event_type {
  JITSCOPE_OBJECT_ALLOCATED = 0,
  JITSCOPE_OBJECT_TYPED = 1,
  JITSCOPE_OBJECT_MOVED = 2,
  JITSCOPE_OBJECT_FREED = 3,
  JITSCOPE_OBJECT_ABANDONED = 4
} jitscope_object_event_type;

/* Each pointer is null unless the event has such a part. */
typedef struct jitscope_object_event {
  size_t struct_size;
  jitscope_object_event_type type;
  uint64_t id;
  const jitscope_allocation* allocation;
  const jitscope_object_type* object_type;
  const jitscope_move* move;
  /* Addresses for jitscope_lookup, innermost first. A frame that only has a name has the top bit set. */
  const uint64_t* stack;
  size_t stack_size;
} jitscope_object_event;

/* Runs on the thread that reports the event, so on several at once, and borrows all of `event`. Objects
 * that it reports itself are ignored. */
typedef void (*jitscope_object_callback)(void* context, const jitscope_object_event* event);

/* Sets the one watcher of the process, or changes its rate; it needs no recording. While a recording takes
 * allocations the watcher gets those, at the recording's rate, and afterwards its own rate is back. With a
 * null `sampling` the callback is removed, and is not running once this has returned JITSCOPE_OK. Returns
 * JITSCOPE_BUSY for a second watcher, and inside the callback. */
JITSCOPE_API jitscope_status jitscope_watch_allocations(const jitscope_sampling* sampling,
                                                        jitscope_object_callback callback, void* context);

/* ---- Heap tracing ----
 *
 * From every birth and every change of a reference, `jitscope lifetimes` works out at which allocation each
 * object was last reachable. An object is named by any number but 0 that no other has at the time, such as
 * its address; 0 is null. Events take effect in the order of the calls, across threads, so two threads that
 * race for one slot must make the store and the call as one step. Mistakes in a trace are not refused here:
 * the report counts them, and gives their positions. After JITSCOPE_LOST the trace has ended. */

typedef struct jitscope_trace_request {
  size_t struct_size;
  uint32_t every; /* A host that must search for changes may do so only at every so many allocations. */
  int verify;     /* Call jitscope_trace_marked now and then. */
} jitscope_trace_request;

/* Returns JITSCOPE_OK under `jitscope record --exact-lifetimes`. `request` may be null. */
JITSCOPE_API jitscope_status jitscope_wants_heap_trace(jitscope_trace_request* request);

/* Starts the one trace of the running recording, before the first object that it will name is born. Samplers
 * choose every object from here on. `error_bound` is by how many allocations a change may be reported late.
 */
JITSCOPE_API jitscope_status jitscope_heap_trace_begin(uint64_t error_bound);

/* What the roots reach now counts as alive at exit. The end of the recording also does this. */
JITSCOPE_API jitscope_status jitscope_heap_trace_end(void);

/* Advances the clock. The object has no references yet. `id` is from jitscope_object_allocated, which gives
 * it a type and a stack, or 0. */
JITSCOPE_API jitscope_status jitscope_trace_born(uint64_t object, uint64_t size, uint64_t id);

/* A strong reference changes. `slot` tells those of one object apart; small, close numbers cost least. */
JITSCOPE_API jitscope_status jitscope_trace_store(uint64_t object, uint64_t slot, uint64_t old_value,
                                                  uint64_t new_value);

/* The same for `count` slots in a row. An array that is null stands for nulls. */
JITSCOPE_API jitscope_status jitscope_trace_copy(uint64_t object, uint64_t first_slot,
                                                 const uint64_t* old_values, const uint64_t* new_values,
                                                 size_t count);

/* A global, a strong handle or a local changes. It is made from null, and dropped to null. */
JITSCOPE_API jitscope_status jitscope_trace_root(uint64_t old_value, uint64_t new_value);

/* For roots whose changes are not reported, such as stacks: call it with what they hold after each birth, and
 * after jitscope_trace_revived. */
JITSCOPE_API jitscope_status jitscope_trace_held(const uint64_t* objects, size_t count);

/* Call it before a root takes objects that may have been unreachable: for their finalizers, or out of weak
 * references. Plain weak references need no other call. */
JITSCOPE_API jitscope_status jitscope_trace_revived(const uint64_t* objects, size_t count);

/* Sets an entry of a weak table, which holds `value` while both the table and `key` are reachable. These
 * slots are apart from those of stores. */
JITSCOPE_API jitscope_status jitscope_trace_ephemeron(uint64_t table, uint64_t slot, uint64_t key,
                                                      uint64_t value);

/* The program or the collector has emptied such an entry, or a plain weak reference. */
JITSCOPE_API jitscope_status jitscope_trace_weak_cleared(uint64_t table, uint64_t slot);

/* A collection of any part of the heap. Its moves take effect together at its end, so until then objects go
 * by their old names. References and roots follow their objects by themselves. */
JITSCOPE_API jitscope_status jitscope_trace_collection_begin(void);
JITSCOPE_API jitscope_status jitscope_trace_moved(uint64_t from, uint64_t to);
JITSCOPE_API jitscope_status jitscope_trace_freed(const uint64_t* objects, size_t count);
JITSCOPE_API jitscope_status jitscope_trace_collection_end(void);

/* All that a full mark reaches, right after a birth and with that object. Lifetimes are checked against it.
 */
JITSCOPE_API jitscope_status jitscope_trace_marked(const uint64_t* objects, size_t count);

/* ---- Heap snapshots ----
 *
 * The host walks its heap and describes each object with its references. One thread makes a snapshot from
 * begin to end, and is not sampled meanwhile. These functions call malloc, and wait while the recording
 * catches up. */

/* Whether `jitscope record --heap` wants one as the program ends, while its globals are still alive. */
JITSCOPE_API int jitscope_wants_snapshot_at_exit(void);

/* Runs on a thread of the library, with all signals blocked, when `jitscope record` wants a snapshot of each
 * heap. It returns once they are made, which may be on other threads. */
typedef void (*jitscope_snapshot_hook)(void);

/* Call it once, after jitscope_attach. A second call returns JITSCOPE_BUSY. */
JITSCOPE_API jitscope_status jitscope_set_snapshot_hook(jitscope_snapshot_hook hook);

typedef struct jitscope_snapshot jitscope_snapshot;

#define JITSCOPE_SNAPSHOT_SECONDARY \
  0x1u                               /* Of a worker or a launcher, so not the one that `heap` shows first. */
#define JITSCOPE_SNAPSHOT_BYTES 0x2u /* The host has a file in a format that `heap` reads. */

/* Zero is the default for every field. */
typedef struct jitscope_snapshot_options {
  size_t struct_size;
  uint32_t flags;
  uint64_t memory_needed; /* About how many bytes making it will take. */
  /* Gets a file for `jitscope heap` in place of the recording. It takes all the bytes, or returns an errno.
   */
  int (*write)(void* context, const void* data, size_t size);
  void* context;
} jitscope_snapshot_options;

/* `options` may be null. If so much memory is not free, this warns, and returns JITSCOPE_SYSTEM_ERROR with
 * ENOMEM. After any status but JITSCOPE_OK there is no snapshot to end. */
JITSCOPE_API jitscope_status jitscope_snapshot_begin(const jitscope_snapshot_options* options,
                                                     jitscope_snapshot** snapshot);

typedef struct jitscope_node {
  size_t struct_size;
  uint64_t key; /* Any number that no other object of the snapshot has, such as its address. */
  uint64_t size;
  jitscope_text type;
  jitscope_text name; /* A string's content, of which 1,024 bytes are kept, or a function's name. */
  int is_string;
} jitscope_node;

typedef struct jitscope_edge {
  size_t struct_size;
  uint64_t to;         /* The key of an object, which may come later. */
  jitscope_text field; /* If it is empty, this is the element at `index`. */
  uint64_t index;
  int is_weak;
} jitscope_edge;

/* Once one of these five has failed the snapshot is lost, and all give that status. An edge leaves the last
 * node. A root is of a `kind` such as "stack"; an ephemeron's value lives as long as its key. */
JITSCOPE_API jitscope_status jitscope_snapshot_node(jitscope_snapshot* snapshot, const jitscope_node* node);
JITSCOPE_API jitscope_status jitscope_snapshot_edge(jitscope_snapshot* snapshot, const jitscope_edge* edge);
JITSCOPE_API jitscope_status jitscope_snapshot_root(jitscope_snapshot* snapshot, const char* kind,
                                                    const jitscope_edge* edge);
JITSCOPE_API jitscope_status jitscope_snapshot_ephemeron(jitscope_snapshot* snapshot, uint64_t key,
                                                         uint64_t value);

/* With JITSCOPE_SNAPSHOT_BYTES, this takes the place of those four. */
JITSCOPE_API jitscope_status jitscope_snapshot_bytes(jitscope_snapshot* snapshot, const void* data,
                                                     size_t size);

/* Frees it. `failure` is null, or why the host has given up. */
JITSCOPE_API jitscope_status jitscope_snapshot_end(jitscope_snapshot* snapshot, const char* failure);

/* ---- The entry hook ----
 *
 * A function that can be hooked starts with a site: one instruction of 8 bytes, which is a no-op when off
 * and calls the entry stub when on. It reaches the stub through the thread's own storage, so it holds no
 * address, works at any distance, and can be moved with its function. Code that is loaded from a cache or a
 * snapshot needs only its sites set again.
 *
 * The stub keeps all general registers, and xmm0 to xmm15 at their full width, but not the flags. It takes
 * a stack of any alignment. The functions of this section are safe in a signal handler or an entry hook,
 * and work whether or not anything records. */

#define JITSCOPE_ENTRY_SITE_SIZE 8

/* The bytes of a site, in memory order, for an assembler to emit. */
JITSCOPE_API uint64_t jitscope_entry_site(int on);

/* Switches a site with one store, while other threads may be running it. `site` must be a multiple of 8 and
 * writable; it may be another mapping of the code. */
JITSCOPE_API jitscope_status jitscope_set_entry_site(void* site, int on);

/* The stub, for a host that calls it by an instruction of its own. That must end 8 bytes into the function.
 */
JITSCOPE_API uint64_t jitscope_entry_stub(void);

/* `function` is the address of the site. The hook may overwrite `*return_address_location` to divert the
 * function's exit. It must not cause a collection, or call code whose site is on. */
typedef void (*jitscope_entry_hook)(uint64_t function, uint64_t* return_address_location);

/* Sets the one hook of the process; null clears it, though another thread may still be in it. Returns
 * JITSCOPE_BUSY if a hook is set already, or while call tracing is using the stub. */
JITSCOPE_API jitscope_status jitscope_set_entry_hook(jitscope_entry_hook hook);

/* ---- Call tracing ----
 *
 * Tracing diverts the return of each function whose site is on. longjmp, C++ exceptions and debuggers pass
 * through diverted returns, and jitscope_code_moved moves them with their code: a collector that relocates
 * return addresses leaves alone those for which jitscope_return_address gives another value. */

/* Whether calls of `function` are being traced, so that its site should be on; with null, whether any are.
 * It is also true while the recording is paused. */
JITSCOPE_API int jitscope_wants_calls(const jitscope_function* function);

/* As jitscope_wants_calls, for a function of the runtime itself, which only a glob that matches it selects.
 */
JITSCOPE_API int jitscope_wants_runtime_calls(const jitscope_function* function);

/* Lists a wanted function that cannot be traced, or with no name, a whole file. */
JITSCOPE_API jitscope_status jitscope_not_traced(const jitscope_function* function, const char* reason);

/* Where a return address that was read from a stack really leads. Safe in a signal handler. */
JITSCOPE_API uint64_t jitscope_return_address(uint64_t value);

/* Gives the number by which an interpreter reports calls of `function`. It works whether or not anything
 * records, and holds for the life of the process. Equal functions, compiled ones too, share a number. */
JITSCOPE_API jitscope_status jitscope_function_id(const jitscope_function* function, uint32_t* id);

/* Report a call without the stub. Leaving a function also ends the calls that it left open. These four are
 * safe in a signal handler. */
JITSCOPE_API void jitscope_enter(uint32_t id);
JITSCOPE_API void jitscope_leave(uint32_t id);

/* As jitscope_enter, but counts no call: a generator or an async function goes on, having left when it was
 * suspended. */
JITSCOPE_API void jitscope_reenter(uint32_t id);

/* After a longjmp, ends the diverted calls that it skipped. Without this they end at a later traced event.
 */
JITSCOPE_API void jitscope_unwound(void);

/* These save even the function call while no calls are traced. The variable is only for them. */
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
  JITSCOPE_OUTPUT_PERF_MAP = 1,  /* perf-PID.map; as a file without a prefix, in /tmp */
  JITSCOPE_OUTPUT_JITDUMP = 2    /* jit-PID.dump; as a file without a prefix, in $JITDUMPDIR if that is set */
} jitscope_output;

/* Where outputs go. Set all three callbacks, or none for files. Each returns 0 or an errno.
 *
 * `open` runs inside jitscope_start. `write` and `close` run on a thread that each stream has to itself, and
 * `close` follows every successful `open`. `write` takes all the bytes or fails. The callbacks borrow `name`
 * and `data`. They must not wait for a thread that reports events, and functions that change code, chunks,
 * subscriptions or outputs return JITSCOPE_BUSY inside them. */
typedef struct jitscope_streams {
  size_t struct_size;
  const char* prefix; /* Goes before every name, as in "/var/log/vm-". Copied; may be null. */
  void* context;      /* Stays the caller's, and must last as long as any output runs. */
  int (*open)(void* context, const char* name, void** stream);
  int (*write)(void* stream, const void* data, size_t size);
  int (*close)(void* stream);
} jitscope_streams;

/* Once in a process: a second call returns JITSCOPE_BUSY. It applies to outputs that start later. */
JITSCOPE_API jitscope_status jitscope_set_streams(const jitscope_streams* streams);

/* What a thread does when a stream's buffer is full. Samples never wait. */
typedef enum jitscope_when_full {
  JITSCOPE_WHEN_FULL_BLOCK = 0,
  JITSCOPE_WHEN_FULL_DROP = 1 /* The event is counted, and its function returns JITSCOPE_LOST. */
} jitscope_when_full;

/* Flags for a recording. Most have a like option of `jitscope record`. */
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
  const char* name;   /* In place of the output's own. */
  size_t buffer_size; /* From 16 KiB to 1 GiB; 8 MiB by default. */
  jitscope_when_full when_full;
  /* The rest is for recordings. */
  uint32_t flags;
  uint32_t hz;       /* Up to 20,000; 1,000 by default. */
  const char* calls; /* Which calls to trace, as in --calls=GLOB,... */
} jitscope_options;

/* Opens the stream, replays kept code to it, and returns when the output runs. `options` may be null.
 * Returns JITSCOPE_BUSY if it runs already. That is so for a recording under `jitscope record`, which this
 * joins as jitscope_attach does, and which the host can neither pause nor stop. */
JITSCOPE_API jitscope_status jitscope_start(jitscope_output output, const jitscope_options* options);

/* While a recording is paused it takes no samples or allocations, and neither counts nor times calls. */
JITSCOPE_API jitscope_status jitscope_pause(void);
JITSCOPE_API jitscope_status jitscope_resume(void);

/* Returns when all is written and the stream is closed, with JITSCOPE_SYSTEM_ERROR if it failed at any time.
 * The output can then be started again. At exit(), running outputs get five seconds to finish. */
JITSCOPE_API jitscope_status jitscope_stop(jitscope_output output);

typedef struct jitscope_output_state {
  size_t struct_size;
  int running;       /* A stream that fails ends its output at once. */
  int error;         /* The errno of that failure, or 0. */
  uint64_t bytes;    /* Written so far. */
  uint64_t lost;     /* Events and samples that were dropped. */
  char message[512]; /* The failure in words, or "". */
} jitscope_output_state;

/* Describes the last jitscope_start of `output`, also after it failed or was stopped. */
JITSCOPE_API jitscope_status jitscope_get_state(jitscope_output output, jitscope_output_state* state);

/* ---- Stack walks ---- */

/* A frame without unwind tables or frame rules. The sampler steps over these by the frame pointer. */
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

/* Sets the one hook of the process; null clears it. Works before jitscope_attach too, and is safe
 * in a signal handler. */
JITSCOPE_API void jitscope_set_frame_hook(jitscope_frame_hook hook);

#define JITSCOPE_FRAME_INLINED 0x1u /* It is inlined into the next frame. */
#define JITSCOPE_FRAME_COMPILED                                               \
  0x2u /* It runs compiled code that was not announced; `jit` counts it once. \
        */

/* A frame that only the host can see, such as an interpreter's. */
typedef struct jitscope_named_frame {
  size_t struct_size;
  uint64_t stack_address; /* Any address in its part of the stack, to place it among the native frames. */
  jitscope_code_kind kind;
  uint32_t flags;
  jitscope_text tier;
  jitscope_function function;
} jitscope_named_frame;

/* A thread's stack, about to be sampled. Its functions are for the hook alone. */
typedef struct jitscope_stack {
  size_t struct_size;
  uint32_t tid;
  /* Under --wall this is 0 for a waiting thread. That one may wake at any moment, so look at its data only
   * through `read`. */
  int is_own_thread;
  uint64_t pc;
  uint64_t sp;
  uint64_t fp; /* 0 if unknown. */

  /* Copies memory, and returns 0 instead of faulting. */
  int (*read)(const struct jitscope_stack* stack, uint64_t address, void* out, size_t size);
  /* Add frames innermost first. Returns 0 when there is no room for more. */
  int (*add_frame)(struct jitscope_stack* stack, const jitscope_named_frame* frame);
  /* The registers of a native function that has called generated code, as they will be when that returns.
   * Add these innermost first too. */
  void (*add_entry)(struct jitscope_stack* stack, uint64_t pc, uint64_t sp, uint64_t fp);
  void* walker; /* For those three. */

  /* The hook may set this to 1 if its frames stand for all generated code. The sampler then does not step
   * through that code, and goes on at the next entry. */
  int names_generated_code;
} jitscope_stack;

/* Runs once for each sample, before the walk, in a signal handler or on another thread, and inside
 * jitscope_object_allocated. It never interrupts itself. */
typedef void (*jitscope_stack_hook)(jitscope_stack* stack);

/* As jitscope_set_frame_hook. */
JITSCOPE_API void jitscope_set_stack_hook(jitscope_stack_hook hook);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
