#include "interop/otlp/otlp_dictionary.h"

#include "analysis/model/text.h"
#include "interop/otlp/otlp_fields.h"
#include "interop/output/distinct_names.h"

namespace jitscope::interop::otlp {

std::string any_value(std::string_view text) {
  return message<AnyValue>(
      [&](auto& value) { value.add_string(AnyValue::text, analysis::valid_utf8(text)); });
}

std::string any_value(uint64_t number) {
  return message<AnyValue>([&](auto& value) { value.add_uint64(AnyValue::integer, number); });
}

Tables::Tables(const analysis::Profile& profile)
    : profile_(profile),
      names_(distinct_names(profile)),
      location_of_frame_(profile.frames.size()),
      index_of_stack_(profile.stacks.size()) {
  for (auto* table : {&strings_, &attributes_, &functions_, &locations_, &stacks_}) table->intern("");
}

uint32_t Tables::attribute(std::string_view key, const std::string& any_value) {
  return attributes_.intern(message<Attribute>([&](auto& attribute) {
    attribute.add_uint32(Attribute::key, text(key));
    attribute.add_message(Attribute::value, any_value);
  }));
}

uint32_t Tables::location(analysis::FrameId id) {
  uint32_t& index = location_of_frame_[id];
  if (index != 0) return index;
  const analysis::Frame& frame = profile_.frames[id];
  // A line has its function's file, so a function whose lines are in two files is listed twice.
  const uint32_t function = functions_.intern(message<Function>([&](auto& out) {
    const std::string& name = names_[frame.function];
    out.add_uint32(Function::name, text(name.empty() ? "[unknown]" : name));
    out.add_uint32(Function::file, text(profile_.texts[frame.file]));
    out.add_uint32(Function::start_line, profile_.functions[frame.function].line);
  }));
  const std::string line = message<Line>([&](auto& out) {
    out.add_uint32(Line::function, function);
    out.add_uint32(Line::line, frame.line);
  });
  index = locations_.intern(message<Location>([&](auto& out) { out.add_message(Location::lines, line); }));
  return index;
}

uint32_t Tables::stack(analysis::StackId id) {
  uint32_t& index = index_of_stack_[id];
  if (index != 0) return index;
  std::vector<uint32_t> frames = profile_.stacks.frames_of(id);
  for (uint32_t& frame : frames) frame = location(frame);
  index = stacks_.intern(message<Stack>(
      [&](auto& out) { out.add_packed_uint32(Stack::locations, frames.rbegin(), frames.rend()); }));
  return index;
}

std::string Tables::encode() const {
  // Some decoders insist on the lengths of the ids, even in the zero value.
  const std::string no_link = message<Link>([](auto& link) {
    link.add_bytes(Link::trace_id, std::string(16, '\0'));
    link.add_bytes(Link::span_id, std::string(8, '\0'));
  });
  return message<Dictionary>([&](auto& out) {
    const auto add = [&](Dictionary field, const HashInterner<std::string>& table) {
      for (uint32_t i = 0; i < table.size(); ++i) out.add_bytes(field, table[i]);
    };
    out.add_message(Dictionary::mappings, std::string());
    add(Dictionary::locations, locations_);
    add(Dictionary::functions, functions_);
    out.add_message(Dictionary::links, no_link);
    add(Dictionary::strings, strings_);
    add(Dictionary::attributes, attributes_);
    add(Dictionary::stacks, stacks_);
  });
}

}  // namespace jitscope::interop::otlp
