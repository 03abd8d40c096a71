#include "recorder/drain/unmapped_code.h"

#include <gmock/gmock.h>

#include <deque>
#include <sstream>

#include "codemap/code_map.h"
#include "support/random.h"

#include "arch/machine.h"

namespace jitscope::testing {
namespace {

const uint64_t kPage = page_size();

// A process that maps, fills and unmaps pages, with a recorder that sees its records late.
class LateRecorder {
 public:
  explicit LateRecorder(uint64_t seed) : random_(seed) {}

  void step() {
    ++time_;
    // Some addresses come back, and most never do.
    const Address page = kPage * (1 + random_.below(random_.one_in(2) ? 100 : 1'000'000));
    if (mapped_.try_emplace(page, time_).second) ring_.push_back({time_, page, time_, false});
    const auto other = std::next(mapped_.begin(), static_cast<int>(random_.below(mapped_.size())));
    ring_.push_back({time_, other->first, other->second, true});
    if (mapped_.size() > 60) mapped_.erase(other);
    if (random_.one_in(40)) drain(random_.below(ring_.size() + 1));
  }

  void drain(size_t count) {
    for (; count > 0 && !ring_.empty(); --count, ring_.pop_front()) {
      const Event& event = ring_.front();
      if (event.is_sample) {
        const auto* found = code_.find(event.address);
        misnamed += found == nullptr || found->value != event.code ? 1 : 0;
      } else {
        unmapped_.note(event.time, event.address);
        code_.add(event.address, 16, event.code);
      }
    }
  }

  size_t known_code() const {
    size_t count = 0;
    code_.for_each([&](const auto&) { ++count; });
    return count;
  }

  size_t misnamed = 0;

 private:
  struct Event {
    Nanos time;
    Address address;
    uint64_t code;
    bool is_sample;
  };

  recorder::UnmappedCode::Mappings look() const {
    std::ostringstream text;
    for (const auto& [page, code] : mapped_)
      text << std::hex << page << '-' << page + kPage << " rw-p 00000000 00:00 0 /a b-c\n";
    text << "ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0 [vsyscall]\n";
    return {text.str(), time_};
  }

  Random random_;
  Nanos time_ = 0;
  std::map<Address, uint64_t> mapped_;
  std::deque<Event> ring_;
  CodeMap<uint64_t> code_;
  recorder::UnmappedCode unmapped_{[this] { return look(); },
                                   [this](const auto& range) { code_.remove(range.start, range.size); }};
};

TEST(UnmappedCode, IsForgottenOnlyAfterItsLastSample) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    LateRecorder recorder(seed);
    for (int i = 0; i < 10'000; ++i) recorder.step();
    recorder.drain(SIZE_MAX);
    EXPECT_EQ(recorder.misnamed, 0U) << seed;
    EXPECT_LT(recorder.known_code(), 1000U) << seed;
  }
}

TEST(UnmappedCode, StaysIfTheMappingsCannotBeRead) {
  size_t looks = 0;
  recorder::UnmappedCode unmapped(
      [&] {
        return recorder::UnmappedCode::Mappings{"", ++looks};
      },
      [](const auto& range) { ADD_FAILURE() << range.start; });
  for (uint64_t i = 1; i < 1000; ++i) unmapped.note(i, i * kPage);
  EXPECT_GT(looks, 1U);
}

}  // namespace
}  // namespace jitscope::testing
