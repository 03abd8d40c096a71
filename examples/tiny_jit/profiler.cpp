#include "profiler.h"

namespace tiny {

void Profiler::attach() {
  jitscope_attach("tiny_jit", "1.0");
  jitscope_name_thread("main");
  jitscope_classify_symbols("tiny::Machine::compile_now", JITSCOPE_ACTIVITY_COMPILE);
}

jitscope_function Profiler::describe(const Definition& definition) const {
  return {jitscope::text(definition.name), jitscope::text(file_), definition.line, 0};
}

void Profiler::set_entry_site(const Definition& definition, uint8_t* start) const {
  const jitscope_function function = describe(definition);
  jitscope_set_entry_site(start, jitscope_wants_calls(&function));
}

void Profiler::function_added(const Definition& definition, const uint8_t* start,
                              const Assembly& assembly) const {
  if (jitscope_is_recording() == 0) return;
  std::vector<jitscope_position> positions;
  positions.reserve(assembly.lines.size());
  for (const Line& line : assembly.lines) positions.push_back({line.offset, line.line, 0, 0});
  auto code = jitscope::make<jitscope_code>();
  code.start = reinterpret_cast<uint64_t>(start);
  code.size = assembly.bytes.size();
  code.tier = jitscope::text("baseline");
  code.function = describe(definition);
  code.positions = positions.data();
  code.position_count = positions.size();
  jitscope_buffer_added(&code);
}

void Profiler::stub_added(const char* name, jitscope_code_kind kind, const uint8_t* start, size_t size) {
  auto code = jitscope::make<jitscope_code>();
  code.start = reinterpret_cast<uint64_t>(start);
  code.size = size;
  code.kind = kind;
  code.tier = jitscope::text("stub");
  code.function.name = jitscope::text(name);
  jitscope_buffer_added(&code);
}

}  // namespace tiny
