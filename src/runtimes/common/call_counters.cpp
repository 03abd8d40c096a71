#include "common/call_counters.h"

#include <jitscope/jitscope.h>
#include <pthread.h>

#include <utility>

namespace jitscope::runtimes {
namespace {

pthread_key_t counters_key;
bool has_counters_key = false;

}  // namespace

void prepare_call_counters() {
  has_counters_key =
      pthread_key_create(&counters_key, [](void* /*value*/) { own_call_counters.size = 0; }) == 0;
}

void count_call_slowly(uint32_t id) {
  CallCounters& own = own_call_counters;
  if (!std::exchange(own.has_asked, true) && has_counters_key && pthread_setspecific(counters_key, &own) == 0)
    own.size = jitscope_call_counters(&own.by_id);
  jitscope_enter(id);
}

}  // namespace jitscope::runtimes
