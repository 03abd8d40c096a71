// The files of other profilers. The inputs are the seeds of the fuzzer.

#include "analysis/cpu/hot_spots.h"
#include "interop/output/exporters.h"
#include "support/heap_files.h"
#include "support/imported.h"
#include "symbols/program_files.h"

namespace jitscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string seed(const std::string& name) {
  return symbols::read_program_file(JITSCOPE_FIXTURES "/../fuzz/cases/" + name, 1 << 20).value();
}

Weights weights_in(const std::string& content, const std::string& index = "") {
  return weights_of(import_content(content, {.sample_index = index}));
}

const analysis::Frame& leaf_of(const analysis::Profile& profile, size_t sample) {
  return profile.frames[profile.stacks[profile.samples.at(sample).stack].frame];
}

TEST(ChromeTrace, JoinsChunksByProcessAndSortsTheirSamples) {
  const std::string text = seed("chrome_trace/chunks");
  EXPECT_EQ(weights_in(text), (Weights{{"a", 350'000}, {"a;b", 100'000}}));
  EXPECT_EQ(weights_in(text, "wall"), (Weights{{"a", 350'000}, {"a;b", 100'000}, {"(idle)", 150'000}}));
  EXPECT_EQ(weights_in(text, "samples"), (Weights{{"a", 2}, {"a;b", 1}, {"(idle)", 1}}));
  const analysis::Profile profile = import_content(text);
  EXPECT_EQ(leaf_of(profile, 2).line, 9U);
  ASSERT_EQ(profile.threads.size(), 1U);
  EXPECT_EQ(profile.threads[0].name, "CrRendererMain");
  EXPECT_THAT(profile.processes[0].identity.command, ElementsAre("Renderer"));
  EXPECT_THAT(profile.warnings, ElementsAre());
  EXPECT_EQ(weights_in(seed("chrome_trace/whole")), (Weights{{"a", 400'000}}));
}

TEST(ChromeTrace, HasCollectionsAndTheProgramsMarkers) {
  const analysis::Profile profile = import_content(seed("chrome_trace/chunks"));
  ASSERT_EQ(profile.pauses.size(), 1U);
  EXPECT_EQ(std::pair(profile.pauses[0].time, profile.pauses[0].duration), std::pair(200'000UL, 60'000UL));
  EXPECT_EQ(profile.texts[profile.pauses[0].reason], "testing");
  ASSERT_EQ(profile.markers.size(), 1U);
  EXPECT_EQ(profile.markers[0].duration, 300'000U);
}

TEST(ChromeTrace, SaysWhatItLacks) {
  const std::string text = seed("chrome_trace/chunks");
  const analysis::Profile lost = import_content(changed(text, R"("parent":3)", R"("parent":33)"));
  EXPECT_EQ(weights_of(lost).at("[unknown];b"), 100'000U);
  EXPECT_THAT(lost.warnings, ElementsAre(HasSubstr("lost some of its call frames")));
  EXPECT_THAT(refusal_of(changed(text, "[100,150]", "[100]")), HasSubstr("2 samples, but 1 times"));
  EXPECT_THAT(refusal_of(R"([{"some":"thing"}])"), HasSubstr("neither V8's samples nor events"));
}

TEST(ChromeTrace, WithoutSamplesShowsItsEvents) {
  const analysis::Profile profile = import_content(seed("chrome_trace/durations"));
  EXPECT_EQ(weights_of(profile),
            (Weights{{"outer", 50'000}, {"outer;inner", 30'000}, {"outer;late", 20'000}, {"other", 7000}}));
  EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("has no samples"), HasSubstr("may have been cut")));
}

TEST(ChromeTrace, KeepsThreadsThatShareTheirNumbers) {
  const analysis::Profile profile =
      import_content("a 1/1 1.000000: 9000 cpu-clock: 1 f (/a)\nb 1/1 2.000000: 7000 cpu-clock: 1 g (/b)\n");
  EXPECT_THAT(profile.processes.at(0).identity.command, ElementsAre("b"));
  EXPECT_EQ(weights_in(interop::export_chrome(profile).content), (Weights{{"f", 9000}, {"g", 7000}}));
}

TEST(Speedscope, AddsUpOnlyProfilesOfOneKind) {
  const std::string text = seed("speedscope/profiles");
  EXPECT_EQ(weights_in(text), (Weights{{"a", 1'001'500'000}, {"a;b", 2'000'000}}));
  EXPECT_EQ(weights_in(text, "traced"), (Weights{{"a", 5000}, {"a;b", 5000}}));
  EXPECT_EQ(weights_in(text, "space"), (Weights{{"b", 64}}));
  EXPECT_EQ(weights_in(text, "samples"), (Weights{{"b", analysis::Measure::kFractionScale / 4}}));
  EXPECT_THAT(import_content(text).warnings,
              ElementsAre(HasSubstr("shows sampled; for traced or space or samples")));
  EXPECT_EQ(weights_in(changed(text, R"("profiles")", R"("activeProfileIndex":3,"profiles")")),
            (Weights{{"b", 64}}));
  EXPECT_EQ(weights_in(changed(text, R"("two")", R"("Wall time profile for 1:2")"), "wall"),
            (Weights{{"a", 1'000'000'000}}));
}

TEST(Speedscope, FaultsAreNamed) {
  const std::string text = seed("speedscope/profiles");
  const std::string evented = changed(text, R"("profiles")", R"("activeProfileIndex":2,"profiles")");
  EXPECT_THAT(refusal_of(changed(text, "[0, 1]", "[0, 2]")), HasSubstr("it has no frame 2"));
  EXPECT_THAT(refusal_of(changed(text, "[0, 1]", "7")), HasSubstr("a sample is not a list"));
  EXPECT_THAT(refusal_of(changed(text, "[1.5,2,5]", "[1]")), HasSubstr("3 samples, but 1 weights"));
  EXPECT_THAT(refusal_of(changed(text, "1.5", "-1")), HasSubstr("negative values"));
  EXPECT_THAT(refusal_of(changed(text, R"("seconds")", R"("hours")")), HasSubstr("unknown unit `hours`"));
  EXPECT_THAT(refusal_of(changed(evented, "17", "11")), HasSubstr("not in the order"));
  EXPECT_THAT(refusal_of(changed(evented, R"(1,"at":17)", R"(0,"at":17)")),
              HasSubstr("closes `a`, which is not"));
  EXPECT_THAT(refusal_of(changed(evented, R"(,{"type":"C","frame":0,"at":20})", "")),
              HasSubstr("no event closes `a`"));
}

TEST(FirefoxProfile, InTheGeckoFormHasEveryProcess) {
  const analysis::Profile profile = import_content(seed("firefox/gecko"));
  EXPECT_EQ(weights_of(profile), (Weights{{"(root);run", 2},
                                          {"(root);run;[unknown in libxul.so]", 1},
                                          {"(root);run;js::GC", 1},
                                          {"(root scope)", 1}}));
  EXPECT_EQ(profile.functions[leaf_of(profile, 0).function],
            (analysis::Function{"run", "http://h/b.js", 3, 9, analysis::FunctionKind::managed}));
  EXPECT_EQ(profile.samples[2].activity, analysis::Activity::collecting);
  EXPECT_EQ(profile.samples.back().time, 20'000'000U);
  EXPECT_EQ(profile.pid_of(profile.samples.back().thread), 8U);
  EXPECT_EQ(profile.pauses.at(0).duration, 1'500'000U);
  EXPECT_TRUE(import_content(changed(seed("firefox/gecko"), "105,106.5", "9105,9106.5")).pauses.empty());
  EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("addresses without names")));
  EXPECT_EQ(total_time(import_content(seed("firefox/gecko"), {.prefers_time = true})), 10'000'000U);
}

TEST(FirefoxProfile, InTheProcessedFormSharesItsTables) {
  const std::string text = seed("firefox/processed");
  const analysis::Profile profile = import_content(text);
  EXPECT_EQ(weights_of(profile), (Weights{{"main", 1}, {"main;work", 4}}));
  EXPECT_EQ(profile.functions[leaf_of(profile, 0).function].file, "/none/app");
  EXPECT_EQ(profile.functions[leaf_of(profile, 1).function].file, "http://h/a.js");
  EXPECT_EQ(profile.samples[1].time, 1'000'000U);
  EXPECT_EQ(profile.texts[profile.markers.at(0).name], "load");
  EXPECT_EQ(weights_in(text, "alloc_space"), (Weights{{"main;work", 48}}));
  EXPECT_THAT(import_content(changed(text, ":70", ":999")).warnings, ElementsAre(HasSubstr("version 999")));
  EXPECT_THAT(refusal_of(changed(text, R"("prefixOffset":[0,1])", R"("prefix":[1,0])")),
              HasSubstr("no earlier stack 1"));
  EXPECT_THAT(refusal_of(changed(text, "[0,1,1]", "[0,1,2]")), HasSubstr("it has no stack 2"));
  EXPECT_THAT(refusal_of(changed(text, "[1,4,0]", "[1,4]")), HasSubstr("3 samples, but 2 weights"));
}

TEST(PerfScript, WeighsOneEventByItsPeriods) {
  const std::string text = seed("perf_script/chains");
  const std::string deep =
      "[unknown in libc (deleted).so];get x;std::function<void (int)>::operator()(int) const";
  const analysis::Profile profile = import_content(text);
  EXPECT_EQ(weights_of(profile), (Weights{{deep, 250}, {"f", 500}}));
  EXPECT_TRUE(profile.measure.is_time());
  EXPECT_EQ(profile.samples[1].time, 500'001'000U);
  EXPECT_TRUE(leaf_of(profile, 0).inlined);
  EXPECT_EQ(leaf_of(profile, 1).line, 12U);
  const analysis::Thread& thread = profile.threads[profile.samples[0].thread];
  EXPECT_EQ(std::tuple(thread.name, profile.pid_of(profile.samples[0].thread), thread.tid),
            std::tuple("V8 Worker 2", 41U, 43U));
  EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("for page-faults:u, use --sample-index")));
  EXPECT_EQ(weights_in(text, "page-faults:u"), (Weights{{"f", 3}}));
  EXPECT_EQ(weights_in(text, "samples"), (Weights{{deep, 1}, {"f", 1}}));
}

TEST(PerfScript, ReadsEachChoiceOfFields) {
  EXPECT_EQ(weights_in(seed("perf_script/flat")), (Weights{{"f", 1}, {"[unknown]", 1}}));
  EXPECT_EQ(weights_in(seed("perf_script/flat"), "sched:sched_switch"), (Weights{{"schedule", 1}}));
  for (const char* text :
       {"a 1 2.000001: 401136 main\n", "a 1 cycles:\n\t4011 main (/a)\n",
        "a 1/1 [0] U 2.000000001: 1 c: 4011 main (/a) insn: 90\n",
        "a\t1 [007] 2.000001:\t\t1 c:\r\n    4011\tmain (/a)\r\n", "2.000001: c: \n\t4011 main+0x1\n\n"})
    EXPECT_EQ(weights_in(text), (Weights{{"main", 1}})) << text;
  EXPECT_THAT(refusal_of("a 1\n\t      4011 f\n\t      4022 main\n"), HasSubstr("neither times nor events"));
  EXPECT_THAT(refusal_of("app 12 3.5: error: no disk\n"), HasSubstr("is not a jitscope recording"));
}

TEST(PerfScript, CutInsideALineLeavesItsSampleOut) {
  const std::string text = seed("perf_script/chains");
  const analysis::Profile profile = import_content(text.substr(0, text.rfind("(/a.out)")));
  EXPECT_EQ(total_time(profile), 250U);
  EXPECT_FALSE(profile.file.complete());
}

TEST(OtherProfilers, JsonThatIsCutSaysSo) {
  for (const char* name :
       {"chrome_trace/chunks", "speedscope/profiles", "firefox/gecko", "firefox/processed"}) {
    const std::string text = seed(name);
    for (size_t size = 2; size < text.size() - 1; size += 7)
      EXPECT_THAT(refusal_of(text.substr(0, size)), HasSubstr("may have been cut")) << name << ' ' << size;
  }
}

TEST(GjsHeap, NamesInstancesAndFollowsWeakMaps) {
  const std::string text = seed("gjs_heap/dump");
  const analysis::HeapGraph graph = import_bytes(text);
  const auto retained = retained_by_type(graph);
  // The item, its shape and base shape, its prototype and constructor, its string, and its value in the
  // table.
  EXPECT_EQ(retained.at("Item"), 40 + 48 + 80 + 32 + 40U);
  EXPECT_FALSE(retained.contains("Proxy"));
  EXPECT_EQ(graph.texts[graph.nodes.back().name], "é世 \\");
  EXPECT_THAT(graph.notes, ElementsAre(HasSubstr("only the sizes of the collector's cells")));
  const analysis::HeapGraph last = import_bytes(changed(text, "Item", "First") + text);
  EXPECT_EQ(retained_by_type(last), retained);
  EXPECT_THAT(last.notes.back(), HasSubstr("2 dumps"));
}

TEST(GjsHeap, FaultsAreNamed) {
  const std::string text = seed("gjs_heap/dump");
  for (const char* end : {"=====", "0x100 B Gjs", "# arena allockind=19", "x400 B string"})
    EXPECT_THAT(error_of(text.substr(0, text.find(end))), HasSubstr("cut")) << end;
  EXPECT_THAT(import_bytes(text.substr(0, text.size() - 3)).notes.back(), HasSubstr("may have been cut"));
  EXPECT_THAT(error_of(changed(text, "0x178 B Array", "an Array")),
              HasSubstr("line 19: a line of a heap dump"));
  EXPECT_THAT(error_of(changed(text, "0x178 B Array", "0x150 B Array")),
              HasSubstr("two objects have the address 0x150"));
  EXPECT_THAT(error_of(changed(text, " size=40", "")), HasSubstr("no valid size"));
}

}  // namespace
}  // namespace jitscope::testing
