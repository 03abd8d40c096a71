// call_cost MODE COUNT: calls one small function, and prints the nanoseconds for each call.

#include <sys/mman.h>

#include <chrono>
#include <cstdio>
#include <jitscope/jitscope.hpp>
#include <string>

#include "arch/instructions.h"
#include "arch/machine.h"

extern "C" uint64_t callee(uint64_t value);
extern "C" uint64_t callee_with_site(uint64_t value);

namespace {

template <class Call>
void measure(uint64_t count, Call call) {
  const auto start = std::chrono::steady_clock::now();
  for (uint64_t i = 0; i < count; ++i) call(i);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("%.3f\n", time.count() / static_cast<double>(count));
}

bool set_site(bool on) {
  const auto address = reinterpret_cast<uint64_t>(callee_with_site);
  return mprotect(reinterpret_cast<void*>(address / jitscope::page_size() * jitscope::page_size()),
                  jitscope::page_size(), PROT_READ | PROT_WRITE | PROT_EXEC) == 0 &&
         jitscope_set_entry_site(reinterpret_cast<void*>(address), on ? 1 : 0) == JITSCOPE_OK;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string mode = argv[1];
  const uint64_t count = std::stoull(argv[2]);
  jitscope_attach("bench", "");
  auto code = jitscope::make<jitscope_code>();
  code.start = reinterpret_cast<uint64_t>(callee_with_site);
  code.size = 16;
  code.function.name = jitscope::text("callee");
  jitscope_code_added(&code);
  uint32_t id = 0;
  jitscope_function_id(&code.function, &id);
  if (!set_site(mode != "off")) return 1;
  if (mode == "hook") jitscope_set_entry_hook([](uint64_t /*function*/, uint64_t* /*slot*/) {});

  if (mode == "plain") {
    measure(count, [](uint64_t value) { callee(value); });
  } else if (mode == "off" || mode == "on" || mode == "hook") {
    measure(count, [](uint64_t value) { callee_with_site(value); });
  } else if (mode == "enter") {
    measure(count, [id](uint64_t value) {
      const jitscope::Call call(id);
      callee(value);
    });
  } else if (mode == "clock") {
    measure(count, [](uint64_t value) {
      callee(value + jitscope::read_cycle_counter());
      asm volatile("" : : "r"(jitscope::read_cycle_counter()));
    });
  } else if (mode == "event") {
    measure(count, [&](uint64_t value) {
      jitscope_code_added(&code);
      callee(value);
    });
  } else {
    return 2;
  }
  return 0;
}
