#include "interop/exporters.h"

#include <fmt/core.h>

#include <array>

namespace jitscope::interop {

std::span<const Exporter> exporters() {
  static constexpr std::array kExporters = {
      Exporter{"pprof", export_pprof, "go tool pprof -http=localhost: {}"},
      Exporter{"firefox", export_firefox, "load {} in the Firefox Profiler"},
      Exporter{"collapsed", export_collapsed, "flamegraph.pl --countname=ns {} > flames.svg"},
  };
  return kExporters;
}

std::string distinct_name(const analysis::Function& function) {
  if (!function.name.starts_with('(') || function.kind != analysis::FunctionKind::managed)
    return function.name;
  return fmt::format("{} {}:{}", function.name, function.file.substr(function.file.rfind('/') + 1),
                     function.line);
}

}  // namespace jitscope::interop
