#include "dart/calls/detours.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <jitscope/jitscope.hpp>
#include <mutex>
#include <set>
#include <string_view>

#include "common/call_counters.h"
#include "common/decoder.h"

extern "C" {
__attribute__((visibility("hidden"))) void jitscope_dart_detour();
__attribute__((visibility("hidden"), used)) jitscope::dart::DetourHook jitscope_dart_hook;
__attribute__((visibility("hidden"), used)) uint64_t jitscope_dart_tag;  // Its offset in a dart::Thread.
}

// The value is above the return address, and r14 is the dart::Thread. While that is tagged as running Dart
// code, the VM's own profiler follows rbp without a check, so the hook runs under the tag of the VM.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl jitscope_dart_detour
  .hidden jitscope_dart_detour
  .type jitscope_dart_detour, @function
jitscope_dart_detour:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
  .endr
  mov jitscope_dart_tag(%rip), %rax
  push (%r14, %rax)
  movq $3, (%r14, %rax)
  and $-16, %rsp
  mov 16(%rbp), %edi
  mov (%rbp), %rsi
  lea 24(%rbp), %rdx
  call *jitscope_dart_hook(%rip)
  lea -80(%rbp), %rsp
  mov jitscope_dart_tag(%rip), %rax
  pop (%r14, %rax)
  .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
  .endr
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret $8
  .cfi_endproc
  .size jitscope_dart_detour, . - jitscope_dart_detour
  .popsection
)");

namespace jitscope::dart {
namespace {

constexpr size_t kJumpSize = 5;
constexpr size_t kDetourSize = 80;  // At most.
constexpr size_t kPoolSize = size_t{1} << 20;
constexpr size_t kMaxPools = 256;
constexpr int64_t kReach = int64_t{1} << 30;

// push rbp; mov rbp, rsp; push CODE; push POOL
constexpr std::string_view kPrologue = "\x55\x48\x89\xe5\x41\x54\x41\x57";
// mov rsp, rbp; pop rbp; ret
constexpr std::string_view kEpilogue = "\x48\x89\xec\x5d\xc3";

// The starts of instructions, and where jumps lead.
struct Outline {
  std::vector<size_t> starts;
  std::set<const uint8_t*> targets;

  bool read(std::span<const uint8_t> code) {
    for (size_t offset = 0; offset < code.size();) {
      const auto instruction = runtimes::decode(code.subspan(offset));
      if (!instruction) return false;
      starts.push_back(offset);
      if (instruction->target != nullptr) targets.insert(instruction->target);
      offset += instruction->size;
    }
    return true;
  }

  bool is_whole(std::span<const uint8_t> part) const {
    const auto next = targets.upper_bound(part.data());
    return next == targets.end() || *next >= part.data() + part.size();
  }
};

// It starts with the address of jitscope_dart_detour.
struct Pool {
  uint8_t* start;
  uint8_t* next;

  void put(const void* bytes, size_t size) {
    next = std::copy_n(static_cast<const uint8_t*>(bytes), size, next);
  }

  void put_instruction(std::string_view opcode, uint32_t operand) {
    put(opcode.data(), opcode.size());
    put(&operand, sizeof operand);
  }

  void put_relative(std::string_view opcode, const uint8_t* target) {
    put_instruction(opcode, static_cast<uint32_t>(target - (next + opcode.size() + sizeof(uint32_t))));
  }
};

// The flags and r11 hold nothing at the end of a prologue.
void put_count(Pool& pool, uint32_t id, const uint8_t* back) {
  const auto offset_of = [](const void* own) {
    return static_cast<uint32_t>(static_cast<const char*>(own) -
                                 static_cast<const char*>(__builtin_thread_pointer()));
  };
  pool.put_instruction("\x64\x81\x3c\x25",
                       offset_of(&runtimes::own_call_counters.size));  // cmp fs:[size], id
  pool.put(&id, sizeof id);
  pool.put("\x76\x15", 2);  // jbe, past the jump
  pool.put_instruction("\x64\x4c\x8b\x1c\x25",
                       offset_of(&runtimes::own_call_counters.by_id));  // mov r11, fs:[by_id]
  pool.put_instruction("\x49\xff\x83", id * sizeof(uint64_t));          // inc qword [r11 + 8 * id]
  pool.put_relative("\xe9", back);                                      // jmp
}

Pool* pool_near(const uint8_t* code, size_t size) {
  static auto& pools = *new std::vector<Pool>;
  const auto is_near = [&](const void* address) {
    return std::abs(reinterpret_cast<int64_t>(address) - reinterpret_cast<int64_t>(code)) < kReach;
  };
  for (Pool& pool : pools) {
    if (is_near(pool.start) && pool.next + size <= pool.start + kPoolSize) return &pool;
  }
  if (pools.size() == kMaxPools || size > kPoolSize / 2) return nullptr;
  for (int64_t distance = -kReach; distance < kReach; distance += 8 * kPoolSize) {
    auto* wanted = reinterpret_cast<uint8_t*>((reinterpret_cast<uint64_t>(code) + distance + kPoolSize) &
                                              ~(kPoolSize - 1));
    void* memory =
        mmap(wanted, kPoolSize, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    if (!is_near(memory)) {
      munmap(memory, kPoolSize);
      continue;
    }
    const jitscope_code stub{.struct_size = sizeof stub,
                             .start = reinterpret_cast<uint64_t>(memory),
                             .size = kPoolSize,
                             .kind = JITSCOPE_CODE_STUB,
                             .function = {text("[call tracing]")}};
    jitscope_code_added(&stub);
    Pool& pool = pools.emplace_back(Pool{static_cast<uint8_t*>(memory), static_cast<uint8_t*>(memory)});
    const auto routine = reinterpret_cast<uint64_t>(jitscope_dart_detour);
    pool.put(&routine, sizeof routine);
    return &pool;
  }
  return nullptr;
}

}  // namespace

bool find_frame_edges(std::span<uint8_t> code, FrameEdges& edges) {
  Outline outline;
  if (!outline.read(code)) return false;
  for (const size_t offset : outline.starts) {
    const std::string_view rest = bytes_of(code.subspan(offset));
    if (!rest.starts_with(kPrologue) && !rest.starts_with(kEpilogue)) continue;
    const bool is_prologue = rest.starts_with(kPrologue);
    const std::span<uint8_t> edge = code.subspan(offset, (is_prologue ? kPrologue : kEpilogue).size());
    if (!outline.is_whole(edge)) return false;
    (is_prologue ? edges.prologues : edges.epilogues).push_back(edge);
  }
  return true;
}

bool find_start(std::span<uint8_t> code, std::span<uint8_t>& start) {
  start = code.first(runtimes::movable_size(code, kJumpSize).value_or(0));
  Outline outline;
  return !start.empty() && outline.read(code) && outline.is_whole(start);
}

// The stub has the state as the first of four arguments, and its frame becomes the function's.
Resumption resumption_at(const uint64_t* sp) { return {sp[4], reinterpret_cast<uint64_t>(sp - 1)}; }

bool prepare_detours(const VmSymbols& symbols, DetourHook hook) {
  // mov rax, [rdi + OFFSET]; cmp rax, the tag of Dart code
  const std::string_view reader = bytes_of(symbols.only("dart::Thread::IsExecutingDartCode"));
  const size_t load = reader.find("\x48\x8b\x87");
  if (load == reader.npos || reader.find("\x48\x83\xf8\x08") != load + 7) return false;
  std::memcpy(&jitscope_dart_tag, &reader[load + 3], sizeof(uint32_t));
  jitscope_dart_hook = hook;
  return true;
}

bool add_detours(std::span<const Detour> detours) {
  if (detours.empty()) return true;
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  Pool* pool = pool_near(detours[0].bytes.data(), detours.size() * kDetourSize);
  if (pool == nullptr) return false;
  for (const auto& [bytes, runs_first, value, counts] : detours) {
    const uint8_t* entry = pool->next;
    if (runs_first) pool->put(bytes.data(), bytes.size());
    if (counts) put_count(*pool, value, bytes.data() + bytes.size());
    pool->put_instruction("\x68", value);         // push
    pool->put_relative("\xff\x15", pool->start);  // call
    if (!runs_first) pool->put(bytes.data(), bytes.size());
    pool->put_relative("\xe9", bytes.data() + bytes.size());  // jmp

    std::fill(bytes.begin(), bytes.end(), 0xcc);
    Pool{bytes.data(), bytes.data()}.put_relative("\xe9", entry);
  }
  return true;
}

}  // namespace jitscope::dart
