#include "interop/input/other_formats.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <deque>

#include "base/error.h"

namespace jitscope::interop {
namespace {

struct OtherFormat {
  const char* kind;
  const char* signature;  // It must not match collapsed stacks, even below a title.
  const char* advice;
};

constexpr const char* kFromPerf = "use `perf script -F +pid | jitscope top -`, or save that text";
constexpr const char* kUnpack = "unpack it first; only gzip is read directly";
constexpr const char* kFromSource = "use the profile that it was made from";
constexpr const char* kFromV8 = "record with jitscope, or with `node --cpu-prof`";
constexpr const char* kFromGprof = "it has no whole stacks, so read it with gprof";

constexpr std::array kFormats = {
    OtherFormat{"a perf.data file", R"(\A(PERFILE2|2ELIFREP))", kFromPerf},
    OtherFormat{"the output of `perf report`", R"((?m)^# +(Overhead|Children +Self) .*\n# \.{4})", kFromPerf},
    OtherFormat{"a callgrind or cachegrind file", R"((?ms)\A# callgrind format|^events: .*^f[ln]=)",
                "it has no whole stacks, so open it in KCachegrind"},
    OtherFormat{"a massif file", R"((?m)^cmd: .*\ntime_unit: )", "read it with ms_print"},
    OtherFormat{"a heaptrack file", R"(\Av [0-9a-f]+ \d+\r?\n[xXI] )",
                "convert it with `heaptrack_print -F`"},
    OtherFormat{"a gmon.out file", R"(\Agmon\x01\x00)", kFromGprof},
    OtherFormat{"the output of gprof", R"(\AFlat profile:\s+Each sample counts)", kFromGprof},
    OtherFormat{
        "a profile in one of pprof's older formats",
        R"(\A(\x00{8}\x03\x00{15}|heap profile: +\d+: |\w+ profile: total \d+\r?\n\d+ @|--- \w+:\r?\n))",
        "convert it with `go tool pprof -proto`"},
    OtherFormat{"the output of bpftrace", R"((?m)^@\w*\[\r?\n)",
                "convert it with stackcollapse-bpftrace.pl, which is part of FlameGraph"},
    OtherFormat{"the output of DTrace", R"((?m)^ +[^\s;]+`[^\s;]+\r?\n +\d+\r?$)",
                "convert it with stackcollapse.pl, which is part of FlameGraph"},
    OtherFormat{"a Java thread dump", R"((?m)^Full thread dump )",
                "convert it with stackcollapse-jstack.pl, which is part of FlameGraph"},
    OtherFormat{"a Java Flight Recorder file", R"(\AFLR\x00)",
                "convert it to collapsed stacks with jfrconv, which is part of async-profiler"},
    OtherFormat{"a .NET trace", R"(\ANettrace[\x00\x14])", "open it in PerfView"},
    OtherFormat{"a log of Mono's profiler", R"(\A\x01ZPM)", "read it with mprof-report"},
    OtherFormat{"a log of `node --prof`", R"(\Av8-version,\d)", kFromV8},
    OtherFormat{"the output of `node --prof-process`", R"((?m)^Statistical profiling result from .*ticks)",
                kFromV8},
    OtherFormat{"a web page, a picture or XML",
                R"((?i)\A[^<\w]*<(\?xml |!doctype |html( |>\s*<)|svg )|\A\x89PNG)", kFromSource},
    OtherFormat{"a program or a core dump", R"(\A\x7fELF)",
                "to profile a program, run `jitscope record -- PROGRAM`"},
    OtherFormat{"a zip archive", R"(\APK\x03\x04)", kUnpack},
    OtherFormat{"a tar archive", R"((?s)\A.{257}ustar(\x00|  \x00))", kUnpack},
    OtherFormat{"a zstd file", R"(\A\x28\xb5\x2f\xfd)", kUnpack},
    OtherFormat{"an xz file", R"(\A\xfd7zXZ\x00)", kUnpack},
    OtherFormat{"a bzip2 file", R"(\ABZh\d1AY&SY)", kUnpack},
};

}  // namespace

void refuse_other_format(const std::string& name, std::string_view head) {
  constexpr size_t kSearched = 16 << 10;
  static const std::deque<RE2> signatures = [] {
    std::deque<RE2> all;
    for (const OtherFormat& format : kFormats) all.emplace_back(format.signature, RE2::Latin1);
    return all;
  }();
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (RE2::PartialMatch(head.substr(0, kSearched), signatures[i])) {
      throw Error(fmt::format("{} is {}, which jitscope does not read; {}", name, kFormats[i].kind,
                              kFormats[i].advice));
    }
  }
}

}  // namespace jitscope::interop
