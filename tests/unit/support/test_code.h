#pragma once

// Generated code for tests of the entry hook. Each folder in arch/ has a TestAssembler with the same
// functions.

#include <algorithm>
#include <cstring>

#include "support/api_test.h"
#include "test_assembler.h"

namespace jitscope::testing {

class TestCode : public TestAssembler {
 public:
  explicit TestCode(size_t size = 1 << 16) : TestAssembler(size), start_(here()), size_(size) {}
  TestCode(const TestCode&) = delete;
  TestCode& operator=(const TestCode&) = delete;
  ~TestCode() override { jitscope_code_removed(start_, size_); }

  // Announces what `body` emits. It starts with a site that is on, unless it has no name.
  template <class Body>
  uint64_t function(std::string_view name, Body body) {
    skip(-here() % 16);
    const uint64_t start = here();
    if (!name.empty()) {
      skip(JITSCOPE_ENTRY_SITE_SIZE);
      jitscope_set_entry_site(reinterpret_cast<void*>(start), 1);
    }
    body();
    __builtin___clear_cache(reinterpret_cast<char*>(start_), reinterpret_cast<char*>(here()));
    if (!name.empty()) add_code(start, here() - start, name);
    return start;
  }

  // With a stack that is aligned if it was at the function's entry.
  void call_aligned(uint64_t target) {
    enter_frame();
    call_far(target);
    leave_frame();
  }

 private:
  uint64_t start_;
  size_t size_;
};

// A sanitizer would look for type information before the code.
template <class... Argument>
__attribute__((no_sanitize("undefined"))) uint64_t run(uint64_t function, Argument... arguments) {
  return reinterpret_cast<uint64_t (*)(Argument...)>(function)(arguments...);
}

// Calls a function that has a site with known values in all registers, and expects to find them both inside
// it and after it.
inline void expect_registers_kept(TestAssembler::Variant variant) {
  std::array<TestAssembler::Registers, 3> seen{};  // Given, inside, after.
  uint64_t value = 0x0123456789abcdef;
  for (uint64_t& word : seen[0].general) word = value *= 77;
  for (auto& vector : seen[0].vectors)
    std::generate_n(vector.begin(), variant.vector_size / 8, [&] { return value *= 77; });

  TestCode code;
  const uint64_t callee = code.function("callee", [&] {
    code.store_registers(1, variant);
    code.give_back();
  });
  const uint64_t caller = code.function("", [&] { code.call_with_registers(callee, variant); });
  // The tracer takes another path once it knows the site.
  for (int round = 0; round < 2; ++round) {
    run(caller, seen.data());
    for (const TestAssembler::Registers& found : {seen[1], seen[2]}) {
      EXPECT_EQ(found.general, seen[0].general);
      EXPECT_EQ(found.vectors, seen[0].vectors);
    }
  }
}

inline void expect_registers_kept() {
  for (const TestAssembler::Variant variant : TestAssembler::variants()) expect_registers_kept(variant);
}

}  // namespace jitscope::testing
