#include "recorder/output/carried_objects.h"

#include <algorithm>

namespace jitscope::recorder {

void CarriedObjects::add(const format::Allocation& allocation, symbols::ProcessCode& code) {
  if ((allocation.head.flags & format::AllocationHead::kNotFollowed) != 0) return;
  const format::Sample& site = allocation.site;
  auto& stack = last_stacks_[site.head.tid];
  stack.resize(std::min(code.unchanged_frames(site), stack.size()));
  const auto leaf = [&] { return stack.empty() ? nullptr : stack.back(); };
  while (stack.size() < site.frames.size()) {
    const Address address = site.frames[stack.size()];
    const symbols::Place place = code.find(address);
    stack.push_back(std::make_shared<const Frame>(
        Frame{leaf(), address, place.code != nullptr ? code.share_code_at(address) : nullptr, place.serial(),
              place.offset}));
  }
  objects_[allocation.head.id] = {allocation.head, site.head, std::string(allocation.type), leaf()};
}

void CarriedObjects::apply(const format::ObjectTyped& record) {
  if (const auto found = objects_.find(record.id); found != objects_.end()) found->second.type = record.type;
}

void CarriedObjects::apply(const format::ObjectEvents& record) {
  if (record.event != format::ObjectEvent::freed && record.event != format::ObjectEvent::abandoned) return;
  uint64_t id = 0;
  for (format::Decoder decoder(record.ids); !decoder.done();) {
    id += unzigzag(decoder.integer());
    objects_.erase(id);
  }
}

void CarriedObjects::write(symbols::ProcessCode& code, symbols::CodeWriter& code_writer,
                           format::Writer& writer, uint32_t stream) const {
  constexpr uint64_t kRoom = uint64_t{1} << 32;
  std::unordered_map<const symbols::Code*, Address> retired;
  const auto address_of = [&](const Frame& frame) {
    const symbols::Place place = code.find(frame.address);
    if (place.serial() == frame.serial && place.offset == frame.offset) return frame.address;
    if (!frame.code) return Address{0};  // What is there now did not allocate it.
    const auto [entry, is_new] =
        retired.try_emplace(frame.code.get(), format::kRetiredCode + retired.size() * kRoom);
    if (is_new) code_writer.write(*frame.code, entry->second, kRoom);
    return entry->second + frame.offset;
  };
  for (const auto& [id, object] : objects_) {
    format::Allocation allocation{object.head, object.type, {object.site}};
    std::vector<Address>& frames = allocation.site.frames;
    for (const Frame* frame = object.leaf.get(); frame != nullptr; frame = frame->caller.get())
      frames.push_back(address_of(*frame));
    std::reverse(frames.begin(), frames.end());
    writer.write(stream, allocation);
  }
}

}  // namespace jitscope::recorder
