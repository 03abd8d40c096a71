#include "v8/code/script_names.h"

#include "common/mapped_file.h"
#include "common/script_source.h"

namespace jitscope::v8 {

std::string overlooked_source_map_url(const Script& script, const std::string& file) {
  if (script.name() || !file.starts_with('/')) return runtimes::source_map_url_in(script.source());
  return runtimes::source_map_url_in_utf8(runtimes::MappedFile(file).bytes());
}

void name_as_written(Script script, CodeName& name) {
  const auto written =
      runtimes::written_function_at(script.source(), script.position_of({name.line, name.column}));
  if (!written) return;
  const LineColumn place = script.locate(static_cast<int64_t>(written->start));
  name.name = written->name;
  name.line = place.line;
  name.column = place.column;
}

}  // namespace jitscope::v8
