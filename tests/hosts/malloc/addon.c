/* A library for the programs in tests/programs/native_memory/, and an addon for Node. */
#include <stddef.h>
#include <stdlib.h>

enum { kSize = 4096 };

static void* volatile last;

__attribute__((noinline)) void lose_block(void) { last = malloc(kSize); }

__attribute__((noinline)) void borrow_block(void) { free(last = malloc(kSize)); }

/* These are all that we need of Node's API. */
typedef void* (*Callback)(void* environment, void* call);
extern int napi_create_function(void*, const char*, size_t, Callback, void*, void**) __attribute__((weak));
extern int napi_set_named_property(void*, void*, const char*, void*) __attribute__((weak));

static void* call_lose(void* environment, void* call) {
  (void)environment, (void)call;
  lose_block();
  return NULL;
}

static void* call_borrow(void* environment, void* call) {
  (void)environment, (void)call;
  borrow_block();
  return NULL;
}

void* napi_register_module_v1(void* environment, void* exports) {
  void* function = NULL;
  napi_create_function(environment, NULL, 0, call_lose, NULL, &function);
  napi_set_named_property(environment, exports, "lose", function);
  napi_create_function(environment, NULL, 0, call_borrow, NULL, &function);
  napi_set_named_property(environment, exports, "borrow", function);
  return exports;
}
