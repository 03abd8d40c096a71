#include "v8/trace/counter_stores.h"

#include <sys/mman.h>

#include <array>

#include "common/code_pages.h"
#include "common/decoder.h"

namespace jitscope::v8 {
namespace {

constexpr uint8_t kAddOpcode = 0x03;
constexpr uint8_t kStoreOpcode = 0x89;
constexpr uint8_t kLoadOpcode = 0x8b;

struct KnownStore {
  std::string_view start;
  size_t opcode;
  uint8_t reading;
};

// Those of InterpreterEntryTrampoline. No flags are live there, so a test can stand in for a store.
constexpr std::array<KnownStore, 4> kEntryStores = {{
    {"\x66\x41\xc7\x43", 2, 0xf7},      // mov word [r11 + age], 0
    {"\x66\x41\xc7\x44\x24", 2, 0xf7},  // mov word [r12 + age], 0
    {"\x44\x88\x53\x14", 1, 0x8a},      // mov [rbx + osr_state], r10b
    {"\xff\x43\x0b", 0, 0x85},          // inc dword [rbx + invocation_count]
}};

bool is_wide(std::string_view instruction, uint8_t opcode, uint8_t mask = 0xff) {
  return instruction.size() > 2 && (instruction[0] & 0xf8) == 0x48 && (instruction[1] & mask) == opcode;
}

// mov [REGISTER + 8 * REGISTER + offset], REGISTER
bool stores_element(std::string_view instruction) {
  return is_wide(instruction, kStoreOpcode) && (instruction[2] & 0xc7) == 0x44 &&
         (instruction[3] & 0xc0) == 0xc0;
}

// mov REGISTER, one call: a small integer, above two or three bits of flags.
bool loads_one_call(std::string_view instruction) {
  using namespace std::string_view_literals;
  return is_wide(instruction, 0xb8, 0xf8) &&
         (instruction.substr(2) == "\0\0\0\0\4\0\0\0"sv || instruction.substr(2) == "\0\0\0\0\10\0\0\0"sv);
}

// mov dword [REGISTER + budget], REGISTER
bool stores_budget(std::string_view instruction) {
  if ((instruction[0] & 0xf8) == 0x40) instruction.remove_prefix(1);
  return instruction.size() == 3 && instruction[0] == static_cast<char>(kStoreOpcode) &&
         (instruction[1] & 0xc0) == 0x40 && (instruction[2] == 0x0f || instruction[2] == 0x13);
}

}  // namespace

std::vector<CounterStore> find_counter_stores(std::string_view name, std::span<uint8_t> code) {
  const bool is_entry = name == "InterpreterEntryTrampoline";
  const auto handles = [&](std::string_view bytecode) {
    return name.starts_with(bytecode) && name.ends_with("Handler");
  };
  const bool is_call = handles("Call") || handles("Construct") || name.ends_with("WithFeedback");
  const bool has_budget = handles("Return") || (handles("Jump") && !handles("JumpLoop"));
  std::vector<CounterStore> stores;
  if (!is_entry && !is_call && !has_budget) return stores;
  const auto add = [&](size_t at, uint8_t reading) { stores.push_back({&code[at], code[at], reading}); };

  // Tables may follow the instructions. They match none of these forms.
  std::array<std::string_view, 2> earlier;
  while (const auto decoded = runtimes::decode(code)) {
    const std::string_view instruction(reinterpret_cast<const char*>(code.data()), decoded->size);
    for (const KnownStore& known : kEntryStores) {
      if (is_entry && instruction.starts_with(known.start)) add(known.opcode, known.reading);
    }
    if (is_call && loads_one_call(earlier[0]) && is_wide(earlier[1], kAddOpcode) &&
        stores_element(instruction))
      add(1, kLoadOpcode);
    earlier = {earlier[1], instruction};
    if (has_budget && stores_budget(instruction)) add(instruction.size() - 3, kLoadOpcode);
    code = code.subspan(decoded->size);
  }
  return stores;
}

bool write_code_byte(uint8_t* byte, uint8_t value) {
  if (!runtimes::protect_code({byte, 1}, PROT_WRITE)) return false;
  *byte = value;
  return runtimes::protect_code({byte, 1}, 0);
}

}  // namespace jitscope::v8
