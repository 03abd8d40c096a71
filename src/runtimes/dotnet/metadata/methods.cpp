#include "dotnet/metadata/methods.h"

#include <algorithm>

#include "cil/names.h"
#include "dotnet/clr/info.h"

namespace jitscope::dotnet {
namespace {

std::vector<cil::SequencePoint> sequence_points_of(uint64_t code) {
  constexpr int32_t kNoIl = -1;
  constexpr int32_t kEpilogue = -3;
  std::vector<cil::SequencePoint> points;
  if (code == 0) return points;
  const auto fill = [&](auto... list) { return kGetIlRanges(info, code, list...); };
  for (const IlRange& range : list_of<IlRange>(fill)) {
    if (range.il_offset != kNoIl && range.start != range.end)
      points.push_back({range.start, range.il_offset == kEpilogue ? INT32_MAX : range.il_offset});
  }
  std::ranges::stable_sort(points, {}, &cil::SequencePoint::native_offset);
  return points;
}

}  // namespace

Method::Method(FunctionId id, uint64_t code) {
  constexpr Token kRow = 0xffffff;
  ModuleId module_id = 0;
  Token token = 0;
  if (!kGetFunction(info, id, nullptr, &module_id, &token) || (token & kRow) == 0) return;
  const std::shared_ptr<Module> module = module_of(module_id);
  const Metadata& metadata = module->metadata();
  const Member own = metadata.method(token);
  if (own.name.empty()) return;
  const TypeName type = metadata.type(own.owner);
  name = cil::name_as_written(
      type.name_space, std::vector<std::string_view>(type.nesting.begin(), type.nesting.end()), own.name);
  const bool is_in_machine = !cil::origin_of_state_machine(type.nesting.back()).empty();
  is_machinery = cil::is_machinery(type.nesting.back(), own.name);
  resumes = is_in_machine && own.name == "MoveNext";

  const cil::SymbolFile* symbols = module->symbols();
  if (symbols != nullptr) lines = cil::lines_in(*symbols, token, sequence_points_of(code));
  if (lines.first != 0) return;
  // A method that only makes a state machine takes the place of that machine, so the two share a row. The
  // search is slow, and without symbols only a count of calls needs it.
  if (symbols != nullptr || jitscope_wants_calls(nullptr) != 0) token = metadata.body_of(token);
  if (symbols != nullptr) lines = cil::lines_in(*symbols, token, {});
  if (lines.first == 0) lines = {.file = module->path, .row = token & kRow};
}

}  // namespace jitscope::dotnet
