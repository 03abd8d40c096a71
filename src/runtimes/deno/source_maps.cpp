#include "deno/source_maps.h"

#include <jitscope/jitscope.h>
#include <sha2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "common/mapped_file.h"

namespace jitscope::deno {
namespace {

constexpr std::string_view kMapComment = "//# sourceMappingURL=";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string sha256(std::string_view text) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return SHA256Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digits.data());
}

bool is_transpiled(std::string_view module) {
  if (!module.starts_with('/')) module = module.substr(0, module.find_first_of("?#"));
  constexpr std::array kExtensions = {".ts", ".tsx", ".mts", ".cts", ".jsx"};
  return std::ranges::any_of(kExtensions, [&](const char* extension) { return module.ends_with(extension); });
}

// The URL in the comment that follows `source` in the file, or "" if nothing follows. Nothing if the file
// does not begin with `source`.
std::optional<std::string> map_after(const std::string& path, runtimes::FlatString source,
                                     bool must_compare) {
  const runtimes::MappedFile file(path);
  const size_t length = std::max(source.latin1.size(), source.utf16.size());
  // Most scripts are the whole of their file, and converting a large one takes time.
  if (file.bytes().empty() || (file.bytes().size() == length && !must_compare)) return std::nullopt;
  const std::string text = runtimes::to_utf8(source);
  if (!file.bytes().starts_with(text)) return std::nullopt;
  std::string_view rest = file.bytes().substr(text.size());
  if (!rest.starts_with(kMapComment)) return rest.empty() ? std::optional<std::string>("") : std::nullopt;
  rest.remove_prefix(kMapComment.size());
  return std::string(rest.substr(0, rest.find_first_of(" \t\r\n")));
}

}  // namespace

std::string find_cache_folder() {
  std::string folder = variable("DENO_DIR");
  if (folder.empty()) {
    const std::string cache = variable("XDG_CACHE_HOME");
    folder = (cache.empty() ? variable("HOME") + "/.cache" : cache) + "/deno";
  }
  std::array<char, PATH_MAX> current{};
  if (folder.starts_with('/') || getcwd(current.data(), current.size()) == nullptr) return folder;
  return current.data() + ('/' + folder);
}

std::string transpiled_file(const std::string& cache_folder, const std::string& module,
                            const char* port_separator) {
  const std::string folder = cache_folder + "/gen/";
  if (module.starts_with('/')) return folder + "file" + module + ".js";
  const size_t colon = module.find(':');
  std::string rest = module.substr(colon + 1, module.find('#') - (colon + 1));
  std::string host;
  if (rest.starts_with("//")) {
    const size_t path = std::min(rest.find('/', 2), rest.size());
    host = rest.substr(2, path - 2) + '/';
    rest.erase(0, path);
    if (const size_t port = host.rfind(':'); port != std::string::npos) host.replace(port, 1, port_separator);
  }
  return folder + module.substr(0, colon) + '/' + host + sha256(rest) + ".js";
}

std::optional<std::string> find_source_map(const std::string& cache_folder, const std::string& module,
                                           runtimes::FlatString source) {
  if (module.find_first_of("/:") == std::string::npos) return "";  // Such as code from eval.
  const bool needs_map = is_transpiled(module);
  std::optional<std::string> url;
  for (const char* port_separator : {"_PORT", "_port_"}) {  // Deno 2.9.10 has the second.
    if (!url) url = map_after(transpiled_file(cache_folder, module, port_separator), source, needs_map);
  }
  if (!url && module.starts_with('/')) url = map_after(module, source, needs_map);
  if (url || !needs_map) return url.value_or("");
  // Deno imports a CommonJS module through a script of its own making, which has the module's name.
  if (source.latin1.starts_with("import { createRequire as __internalCreateRequire")) return std::nullopt;
  jitscope_warn(
      "the lines of files marked \"(transpiled)\" are those of the JavaScript that Deno made from them, "
      "since "
      "their source maps are not in its cache. Check that DENO_DIR can be written to");
  return std::nullopt;
}

}  // namespace jitscope::deno
