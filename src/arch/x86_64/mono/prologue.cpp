#include "mono/prologue.h"

#include <cstring>
#include <optional>
#include <string_view>

namespace jitscope::mono {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t kSlotSize = 8;
constexpr uint32_t kProbeStep = 4096;
constexpr uint8_t kRbp = 5;

class Prologue {
 public:
  explicit Prologue(std::span<const uint8_t> code)
      : size_(code.size()), rest_(reinterpret_cast<const char*>(code.data()), code.size()) {}

  FrameRules read() {
    rules_.push_back(rule_);
    while (rule_.uses_fp == 0 && step()) {
      const jitscope_frame_rule& last = rules_.back();
      rule_.offset = static_cast<uint32_t>(size_ - rest_.size());
      if (rule_.uses_fp != 0 || rule_.return_address != last.return_address ||
          rule_.saved_fp != last.saved_fp)
        rules_.push_back(rule_);
    }
    return std::move(rules_);
  }

 private:
  bool take(std::string_view bytes) {
    if (!rest_.starts_with(bytes)) return false;
    rest_.remove_prefix(bytes.size());
    return true;
  }

  // The bytes, and the number that follows them.
  template <class Number>
  std::optional<int32_t> take_with(std::string_view bytes) {
    Number number = 0;
    if (rest_.size() < bytes.size() + sizeof number || !take(bytes)) return std::nullopt;
    std::memcpy(&number, rest_.data(), sizeof number);
    rest_.remove_prefix(sizeof number);
    return number;
  }

  // mov [rsp + N], REGISTER
  bool take_store() {
    if (rest_.size() < 4 || (rest_[0] != '\x48' && rest_[0] != '\x4c') || rest_[1] != '\x89' ||
        (rest_[2] & 7) != 4 || rest_[3] != '\x24')
      return false;
    const unsigned mode = static_cast<uint8_t>(rest_[2]) >> 6;
    const bool is_rbp = rest_[0] == '\x48' && (rest_[2] >> 3 & 7) == kRbp;
    const std::string_view head = rest_.substr(0, 4);
    const auto offset = mode == 1                 ? take_with<int8_t>(head)
                        : mode == 2               ? take_with<int32_t>(head)
                        : mode == 0 && take(head) ? std::optional(0)
                                                  : std::nullopt;
    if (offset && is_rbp && rule_.saved_fp == 0) rule_.saved_fp = rule_.return_address - *offset;
    return offset.has_value();
  }

  // A large frame is taken a page at a time, in a loop that counts in eax.
  bool take_probe_loop() {
    constexpr auto kBody =
        "\x48\x81\xec\x00\x10\x00\x00\x48\x85\x24\x24\x48\x83\xe8\x01\x48\x83\xf8\x00\x75\xeb"sv;
    constexpr size_t kLoadSize = 5;
    if (rest_.size() < kLoadSize || !rest_.substr(kLoadSize).starts_with(kBody)) return false;
    const auto pages = take_with<int32_t>("\xb8");
    if (pages) rule_.return_address += *pages * kProbeStep;
    return pages && take(kBody);
  }

  // With init-stacks, a pattern is written over the frame before any register is saved in it.
  bool take_fill() {
    return take("\x48\xb8********") && take_with<int32_t>("\xb9") &&
           take("\x48\x8b\xfc\xfc\xf3\x48\xab\x48\x8b\x7c\x24\xf8\x48\x8b\x4c\x24\xf0");
  }

  bool step() {
    if (take("\x55")) {  // push rbp
      rule_.return_address += kSlotSize;
      rule_.saved_fp = rule_.return_address;
    } else if (take("\x48\x8b\xec") || take("\x48\x89\xe5")) {  // mov rbp, rsp
      rule_.uses_fp = 1;
    } else if (take(
                   "\x41\x5b")) {  // pop r11: a shared trampoline is called by a small one that has no frame.
      for (jitscope_frame_rule& earlier : rules_) earlier.return_address += kSlotSize;
    } else if (const auto small = take_with<int8_t>("\x48\x83\xec")) {  // sub rsp
      rule_.return_address += *small;
    } else if (const auto large = take_with<int32_t>("\x48\x81\xec")) {
      rule_.return_address += *large;
    } else {
      // The first touches the new page.
      return take("\x48\x85\x24\x24") || take_store() || take_probe_loop() || take_fill();
    }
    return true;
  }

  size_t size_;
  std::string_view rest_;
  jitscope_frame_rule rule_{};
  FrameRules rules_;
};

}  // namespace

FrameRules rules_of_prologue(std::span<const uint8_t> code) { return Prologue(code).read(); }

}  // namespace jitscope::mono
