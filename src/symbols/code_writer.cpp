#include "symbols/code_writer.h"

namespace jitscope::symbols {

void CodeWriter::write_all() {
  // Which of two came later decides whether code hides a module.
  std::map<uint64_t, const CodeMap<Module>::Range*> modules;
  std::map<uint64_t, const CodeMap<std::shared_ptr<const Code>>::Range*> generated;
  code_.modules_.for_each([&](const auto& range) { modules[range.value.serial] = &range; });
  code_.code_.for_each([&](const auto& range) {
    if (!range.left_behind) generated[range.value->serial] = &range;
  });
  auto next = modules.begin();
  const auto write_modules_before = [&](uint64_t serial) {
    for (; next != modules.end() && next->first < serial; ++next)
      write(next->second->value, next->second->start, next->second->size);
  };
  for (const auto& [serial, range] : generated) {
    write_modules_before(serial);
    write(*range->value, range->start, range->size);
  }
  write_modules_before(UINT64_MAX);

  for (const auto& [address, label] : code_.labels_) {
    writer_.write(stream_, format::Label{.address = address,
                                         .kind = label.kind,
                                         .inlined = label.inlined,
                                         .tier = label.tier,
                                         .function = describe(*label.function),
                                         .line = label.position_at(0).line});
  }
}

void CodeWriter::write(const Code& code, Address start, uint64_t size) {
  format::CodeAdded record{.start = start,
                           .size = size,
                           .kind = code.kind,
                           .existing = true,
                           .in_module = code.in_module,
                           .tier = code.tier,
                           .function = describe(*code.function),
                           .positions = code.packed_positions};
  for (const Code::Call& call : code.calls)
    record.inlined_calls.push_back({describe(*call.callee), 0, call.caller, call.line, call.column});
  writer_.write(stream_, record);
}

void CodeWriter::write(const Module& module, Address start, uint64_t size) {
  if (!module.is_described)
    return writer_.write(stream_, format::Module{start, size, module.bias, module.path, module.build_id});
  writer_.write(stream_, format::Binary{start, size, module.bias, module.path, module.build_id,
                                        module.file_offset, module.name, module.symbol_file, module.tier});
}

void CodeWriter::finish() {
  for (const auto& [file, map] : code_.source_maps_) link(file, map);
}

format::Function CodeWriter::describe(const SourceFunction& function) {
  link(function.file, function.source_map);
  return {function.name, function.file, function.line, function.column};
}

void CodeWriter::link(const std::string& file, uint32_t map) {
  if (std::exchange(links_[file], map) != map) writer_.write(stream_, format::SourceMapLink{file, map});
}

}  // namespace jitscope::symbols
