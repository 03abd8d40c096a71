/* SpiderMonkey has no way in but its host's calls. Each function here stands in for one of libmozjs, of any
 * version. For a version that has an agent, it passes the call to that, with the real function as a first
 * argument. */

#include "preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <jitscope/jitscope.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All that we stand in for take up to five integers or pointers and one double, and return at most one. */
typedef void* (*Function)(void*, void*, void*, void*, void*, double);
typedef void* (*Hook)(Function, void*, void*, void*, void*, void*, double);

static const char kNewContext[] = "_Z13JS_NewContextjP9JSRuntime";

static void* first_engine; /* The handle of the library that made the first context. */
static void* agent;        /* Null unless that library is one that we know. */

static void* library_at(const void* address) {
  Dl_info info;
  void* library = dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (library != NULL) dlclose(library); /* The handle holds for as long as the library is loaded. */
  return library;
}

/* The engine may be private to a plugin, and a process may have two. */
static void* find_real(const char* symbol, const void* stand_in, const void* caller) {
  void* const scopes[] = {library_at(caller), RTLD_NEXT, __atomic_load_n(&first_engine, __ATOMIC_ACQUIRE)};
  for (size_t i = 0; i < sizeof scopes / sizeof *scopes; ++i) {
    void* real = scopes[i] != NULL ? dlsym(scopes[i], symbol) : NULL;
    if (real != NULL && library_at(real) != library_at(stand_in)) return real;
  }
  fprintf(stderr, "jitscope: the program calls %s, which no library of its has\n", symbol);
  abort();
}

#define AGENT(version) \
  { "libmozjs-" #version ".so", "spidermonkey-" #version ".so", "libmozjs-" #version "-dev" }

static const struct {
  const char* library;
  const char* file;
  const char* headers;
} kAgents[] = {AGENT(102), AGENT(128), AGENT(140)};

static void start_agent_for(void* engine, const char* path) {
  const char* (*describe)(void) = dlsym(engine, "_Z27JS_GetImplementationVersionv");
  const char* description = describe != NULL ? describe() : "";
  const struct Runtime runtime = {"spidermonkey", description + strcspn(description, "0123456789")};
  for (size_t i = 0; i < sizeof kAgents / sizeof *kAgents; ++i) {
    if (strstr(path, kAgents[i].library) == NULL) continue;
    dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL); /* For the agent, if a plugin has loaded it. */
    agent = start_agent(runtime, kAgents[i].file, kAgents[i].headers, "jitscope_mozjs_start");
    return;
  }
  char reason[200];
  snprintf(reason, sizeof reason, "this SpiderMonkey (%s) is not libmozjs-102, -128 or -140",
           runtime.version);
  record_without_agent(runtime, reason);
}

/* SpiderMonkey demands that the first context be made before any other is begun. */
static void adopt_engine(const void* new_context) {
  Dl_info info;
  if (__atomic_load_n(&first_engine, __ATOMIC_ACQUIRE) != NULL || dladdr(new_context, &info) == 0) return;
  void* engine = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD); /* Never closed. */
  if (engine == NULL) return;
  if (is_invited()) start_agent_for(engine, info.dli_fname);
  __atomic_store_n(&first_engine, engine, __ATOMIC_RELEASE);
}

struct Target {
  Function real;
  Hook hook;
};

static struct Target find_target(const char* symbol, const char* hook, const void* caller) {
  struct Target target = {find_real(symbol, (const void*)find_target, caller), NULL};
  if (strcmp(symbol, kNewContext) == 0) adopt_engine((const void*)target.real);
  if (library_at((const void*)target.real) == __atomic_load_n(&first_engine, __ATOMIC_ACQUIRE) &&
      agent != NULL) {
    target.hook = dlsym(agent, hook);
  }
  return target;
}

/* Finding the target is slow, so each thread remembers it for the last caller. */
#define STAND_IN(name, hook_name, symbol)                                                                    \
  JITSCOPE_API void* name(void* a, void* b, void* c, void* d, void* e, double x) __asm__(symbol);            \
  void* name(void* a, void* b, void* c, void* d, void* e, double x) {                                        \
    static __thread const void* caller;                                                                      \
    static __thread struct Target target;                                                                    \
    if (caller != __builtin_return_address(0) || first_engine == NULL) {                                     \
      caller = __builtin_return_address(0);                                                                  \
      target = find_target(symbol, "jitscope_mozjs_" hook_name, caller);                                     \
    }                                                                                                        \
    return target.hook != NULL ? target.hook(target.real, a, b, c, d, e, x) : target.real(a, b, c, d, e, x); \
  }

#define OPTIONS "EP9JSContextRKNS_22ReadOnlyCompileOptionsE"
#define UTF16 "RNS_10SourceTextIDsEE"
#define UTF8 "RNS_10SourceTextIN7mozilla8Utf8UnitEEE"
#define RESULT "NS_13MutableHandleINS_5ValueEEE"

STAND_IN(new_context, "new_context", "_Z13JS_NewContextjP9JSRuntime")
STAND_IN(destroy_context, "destroy_context", "_Z17JS_DestroyContextP9JSContext")
STAND_IN(set_stack, "set_stack", "_ZN2js24SetContextProfilingStackEP9JSContextP14ProfilingStack")
STAND_IN(enable_stack, "enable_stack", "_ZN2js27EnableContextProfilingStackEP9JSContextb")
STAND_IN(set_marker, "set_marker", "_ZN2js35RegisterContextProfilingEventMarkerEP9JSContextPFvPKcS3_E")
STAND_IN(
    set_marker_140, "set_marker",
    "_ZN2js35RegisterContextProfilingEventMarkerEP9JSContextPFvN7mozilla14MarkerCategoryEPKcS5_EPFvS3_S5_"
    "NS2_9TimeStampES5_E")
STAND_IN(set_slice_callback, "set_slice_callback",
         "_ZN2JS18SetGCSliceCallbackEP9JSContextPFvS1_NS_10GCProgressERKNS_13GCDescriptionEE")
STAND_IN(set_nursery_callback, "set_nursery_callback",
         "_ZN2JS30SetGCNurseryCollectionCallbackEP9JSContextPFvS1_NS_17GCNurseryProgressENS_8GCReasonEE")
STAND_IN(collect, "collect", "_Z5JS_GCP9JSContextN2JS8GCReasonE")
STAND_IN(new_global, "new_global",
         "_Z18JS_NewGlobalObjectP9JSContextPK7JSClassP12JSPrincipalsN2JS21OnNewGlobalHookOptionERKNS6_"
         "12RealmOptionsE")
STAND_IN(define_debugger, "define_debugger", "_Z23JS_DefineDebuggerObjectP9JSContextN2JS6HandleIP8JSObjectEE")
STAND_IN(set_tenured_callback, "set_tenured_callback",
         "_Z28JS_SetObjectsTenuredCallbackP9JSContextPFvS0_PvES1_")
STAND_IN(set_tenured_callback_128, "set_tenured_callback",
         "_Z28JS_SetObjectsTenuredCallbackP9JSContextPFvPN2JS9GCContextEPvES4_")
STAND_IN(enable_recording, "enable_recording",
         "_ZN2JS26EnableRecordingAllocationsEP9JSContextPFvONS_20RecordAllocationInfoEEd")
STAND_IN(disable_recording, "disable_recording", "_ZN2JS27DisableRecordingAllocationsEP9JSContext")
STAND_IN(compile_utf16, "compile_utf16", "_ZN2JS7Compile" OPTIONS UTF16)
STAND_IN(compile_utf8, "compile_utf8", "_ZN2JS7Compile" OPTIONS UTF8)
STAND_IN(compile_module_utf16, "compile_module_utf16", "_ZN2JS13CompileModule" OPTIONS UTF16)
STAND_IN(compile_module_utf8, "compile_module_utf8", "_ZN2JS13CompileModule" OPTIONS UTF8)
STAND_IN(evaluate_utf16, "evaluate_utf16", "_ZN2JS8Evaluate" OPTIONS UTF16 RESULT)
STAND_IN(evaluate_utf8, "evaluate_utf8", "_ZN2JS8Evaluate" OPTIONS UTF8 RESULT)

/* A function of the engine that we do not stand in for. */
extern void engine_version(void) __asm__("_Z27JS_GetImplementationVersionv") IF_PRESENT;

RECOGNISER static void recognise_host(void) {
  if (engine_version != NULL) claim_process();
}

/* SpiderMonkey's own shell, such as js102, has the engine built in and exports nothing of it. */
RECOGNISER static void recognise_shell(void) {
  const char* name = program_invocation_short_name;
  if (strncmp(name, "js", 2) != 0 || name[2] == '\0' || name[2 + strspn(name + 2, "0123456789")] != '\0' ||
      !is_invited())
    return;
  record_without_agent((struct Runtime){"spidermonkey", name + 2},
                       "this shell has SpiderMonkey built in, where no agent can reach it");
}
