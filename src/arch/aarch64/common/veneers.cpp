#include "arch/common/veneers.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "arch/machine.h"
#include "common/code_pages.h"

namespace jitscope::runtimes {
namespace {

constexpr uint64_t kPoolSize = kMaxPageSize;
constexpr uint64_t kMaxVeneerSize = 128;

struct Pool {
  uint64_t start = 0;
  uint64_t used = 0;
};

// With room to spare, so that a veneer also reaches the instructions after `address`.
bool is_near(uint64_t pool, uint64_t address) {
  return a64::is_in_reach(address, pool - kPoolSize) && a64::is_in_reach(address, pool + 2 * kPoolSize);
}

// Returns 0 if there is no room. It looks below first, since the heap of an executable grows above it.
uint64_t map_pool_near(uint64_t address) {
  constexpr int64_t kStep = 1 << 20;
  for (const int64_t step : {-kStep, kStep}) {
    for (uint64_t hint = address / kStep * kStep + step; hint != 0 && is_near(hint, address); hint += step) {
      void* pages = mmap(reinterpret_cast<void*>(hint), kPoolSize, PROT_READ | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (pages == MAP_FAILED) return 0;
      if (is_near(reinterpret_cast<uint64_t>(pages), address)) return reinterpret_cast<uint64_t>(pages);
      munmap(pages, kPoolSize);
    }
  }
  return 0;
}

}  // namespace

void Veneer::add(a64::Instruction instruction) {
  code_.append(reinterpret_cast<const char*>(&instruction), sizeof instruction);
}

// movz and three movk, since a constant among the instructions would mislead the unwinder.
void Veneer::load(unsigned number, uint64_t value) {
  for (unsigned part = 0; part < 4; ++part)
    add(a64::with_field((part == 0 ? 0xd2800000 : 0xf2800000) | part << 21 | number, 5, 16,
                        value >> 16 * part));
}

void Veneer::jump(uint64_t target) {
  if (a64::is_in_reach(here(), target)) return add(a64::b(target - here()));
  load(a64::kIp0, target);
  add(a64::ret(a64::kIp0));  // With branch target identification, `br` may lead only to marked instructions.
}

void Veneer::relocate(uint64_t address) {
  const auto code = *reinterpret_cast<const a64::Instruction*>(address);
  const uint64_t next = address + a64::kSize;
  const unsigned number = a64::first_register(code);
  if (const auto target = a64::branch_target(code, address)) {
    if (a64::is_bl(code)) load(a64::kLr, next);
    if (a64::is_conditional_branch(code)) {
      Veneer not_taken(here() + a64::kSize);
      not_taken.jump(next);
      add(a64::with_distance(code, a64::kSize + not_taken.code_.size()));
      code_ += not_taken.code_;
    }
    return jump(*target);
  }
  if (const auto data = a64::data_address(code, address); !data) {
    add(code);
  } else if (!a64::is_literal_load(code)) {
    load(number, *data);
  } else {
    // The same loads from [x16], by their opc and V fields: w, s, x, d, a signed word, q, and a prefetch.
    constexpr std::array<a64::Instruction, 8> kLoads = {0xb9400200, 0xbd400200, 0xf9400200, 0xfd400200,
                                                        0xb9800200, 0x3dc00200, 0xf9800200, 0};
    load(a64::kIp0, *data);
    add(kLoads[a64::field(code, 30, 2) * 2 + a64::field(code, 26, 1)] | number);
  }
  jump(next);
}

uint64_t make_veneer(uint64_t address, const std::function<void(Veneer&)>& write) {
  static std::mutex mutex;
  static auto& pools = *new std::vector<Pool>;
  const std::lock_guard lock(mutex);
  auto pool = std::ranges::find_if(pools, [&](const Pool& each) {
    return is_near(each.start, address) && each.used + kMaxVeneerSize <= kPoolSize;
  });
  if (pool == pools.end()) {
    const uint64_t start = map_pool_near(address);
    if (start == 0) return 0;
    pool = pools.insert(pool, {start});
  }
  const uint64_t start = pool->start + pool->used;
  Veneer veneer(start);
  write(veneer);
  const std::span bytes(reinterpret_cast<const uint8_t*>(veneer.code().data()), veneer.code().size());
  if (!write_code(reinterpret_cast<uint8_t*>(start), bytes)) return 0;
  pool->used += bytes.size();
  return start;
}

}  // namespace jitscope::runtimes
