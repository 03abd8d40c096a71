#include "mono/aot_images.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <jitscope/jitscope.hpp>
#include <memory>
#include <vector>

#include "arch/mono_agent/constants.h"
#include "mono/machine_code.h"
#include "mono/methods.h"

namespace jitscope::mono {
namespace {

// The code of one image. Images are never unloaded. A lock would be held while Mono may stop the thread for a
// collection, so all that is shared is atomic.
class Image {
 public:
  Image(const uint8_t* start, size_t size)
      : start_(start), size_(size), claimed_(size / kMethodAlignment / 8 + 1) {}

  bool contains(const uint8_t* address) const { return address >= start_ && address < start_ + size_; }

  // True for the first to ask about the method at this address.
  bool claim(const uint8_t* address) {
    const size_t index = (address - start_) / kMethodAlignment;
    const auto bit = static_cast<uint8_t>(1U << index % 8);
    return (claimed_[index / 8].fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  void forget() {
    for (std::atomic<uint8_t>& bits : claimed_) bits.store(0, std::memory_order_relaxed);
    has_link_table_ = false;
  }

  bool is_link_entry(const uint8_t* address) const {
    return contains(address) && starts_link_entry({address, start_ + size_});
  }

  // The table through which calls leave the image, or reach a method that needs set-up.
  void announce_link_table(const uint8_t* entry) {
    if (has_link_table_.load(std::memory_order_relaxed)) return;
    const uint8_t* first = entry;
    const uint8_t* end = entry;
    while (is_link_entry(first - kLinkEntrySize)) first -= kLinkEntrySize;
    while (is_link_entry(end)) end += kLinkEntrySize;
    if (first + kLinkEntrySize == end || has_link_table_.exchange(true)) return;
    const jitscope_frame_rule no_frame{};
    const jitscope_code code{.struct_size = sizeof code,
                             .start = reinterpret_cast<uint64_t>(first),
                             .size = static_cast<uint64_t>(end - first),
                             .kind = JITSCOPE_CODE_TRAMPOLINE,
                             .tier = text("trampoline"),
                             .function = {text("[call through an AOT image's table]")},
                             .frame_rules = &no_frame,
                             .frame_rule_count = 1};
    const ExistingCode existing;
    jitscope_code_added(&code);
  }

  Image* next = nullptr;

 private:
  const uint8_t* start_;
  size_t size_;
  std::vector<std::atomic<uint8_t>> claimed_;
  std::atomic<bool> has_link_table_ = false;
};

std::atomic<Image*> images;

std::span<const uint8_t> segment_around(const uint8_t* address) {
  std::span<const uint8_t> found(address, size_t{0});
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* data) {
        auto& result = *static_cast<std::span<const uint8_t>*>(data);
        for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const uint64_t start = object->dlpi_addr + segment.p_vaddr;
          if (segment.p_type != PT_LOAD ||
              reinterpret_cast<uint64_t>(result.data()) - start >= segment.p_memsz)
            continue;
          result = {reinterpret_cast<const uint8_t*>(start), segment.p_memsz};
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

Image* image_at(const uint8_t* address) {
  for (;;) {
    Image* first = images.load();
    for (Image* image = first; image != nullptr; image = image->next) {
      if (image->contains(address)) return image;
    }
    dl_find_object object;
    if (_dl_find_object(const_cast<uint8_t*>(address), &object) != 0) return nullptr;
    const std::span<const uint8_t> segment = segment_around(address);
    if (segment.empty()) return nullptr;
    auto image = std::make_unique<Image>(segment.data(), segment.size());
    image->next = first;
    if (images.compare_exchange_strong(first, image.get())) return image.release();
  }
}

// Any byte may pass for a `call`, so Mono has the last word on whether a method starts at the target.
void find_direct_callees(std::span<const uint8_t> code, Image& image, std::vector<MonoJitInfo*>& callees) {
  while (const uint64_t address = take_direct_call(code)) {
    auto* target = reinterpret_cast<uint8_t*>(address);
    if (image.is_link_entry(target)) {
      image.announce_link_table(target);
    } else if (image.contains(target) && address % kMethodAlignment == 0 && image.claim(target)) {
      MonoJitInfo* info = mono_jit_info_table_find(mono_get_root_domain(), target);
      if (info != nullptr && code_of(info).data() == target) callees.push_back(info);
    }
  }
}

}  // namespace

bool announce_if_precompiled(MonoJitInfo* info) {
  const uint8_t* start = code_of(info).data();
  Image* image = image_at(start);
  if (image == nullptr || !image->claim(start)) return image != nullptr;
  for (std::vector<MonoJitInfo*> pending = {info}; !pending.empty();) {
    MonoJitInfo* next = pending.back();
    pending.pop_back();
    MonoMethod* method = mono_jit_info_get_method(next);
    announce_method(name_of(method), code_of(next), place_of(method, next), Origin::aot_image);
    find_direct_callees(code_of(next), *image, pending);
  }
  return true;
}

void forget_precompiled_methods() {
  for (Image* image = images; image != nullptr; image = image->next) image->forget();
}

}  // namespace jitscope::mono
