#include "diagnose/diagnose.hpp"

#include <functional>

#include "machines.hpp"
#include "model/redaction.hpp"
#include "ui/diagnosis_view.hpp"

namespace gpuready {
namespace {

/// A working TensorFlow 2.10 on a GTX 1050, for faults that need hardware or a kernel to plant.
Snapshot working(Os os) {
  Snapshot snapshot = machine(os, "GTX 1050", "535.54.03");
  Software& software = snapshot.software.emplace();
  Python& python = software.python.emplace();
  python.path = "/home/li/env/bin/python";
  python.version = v("3.10.4");
  python.architecture = "x86_64";
  FrameworkBuild& build = software.builds.emplace_back();
  build.version = v("2.10.1");
  build.gpu = true;
  build.cuda = v("11.2");
  build.cudnn = v("8.1");
  build.code = {v("3.5"), v("6.0"), v("8.0")};
  Library& driver = software.libraries.emplace_back();
  driver.name = os == Os::windows ? "nvcuda.dll" : "libcuda.so.1";
  driver.need = Need::listing;
  driver.found = Copy{"/usr/lib/" + driver.name, Place::cache, Condition::good, v("535.54.03"), {}};
  software.xla = {Copy{"/cuda/bin/ptxas", Place::path, Condition::good, v("11.2"), {}},
                  "/cuda/libdevice.10.bc",
                  {}};
  return snapshot;
}

void fail_with(Snapshot& m, int code) { m.driver = {DriverState::failing, {}, {}, code, "cuInit"}; }

Diagnosis diagnosed(const Snapshot& snapshot) {
  // Through JSON, so that every fact that a rule reads is shown to be saved.
  const Value saved = parse_json(to_json_text(to_json(snapshot))).value();
  return diagnose::diagnose(catalog::embedded(), snapshot_from_json(saved).value(), false);
}

struct State {
  Os os;
  std::function<void(Snapshot&)> plant;
  const char* id;
  Severity severity;
  const char* words;
};

TEST(Diagnose, AWorkingMachineHasNoFindings) {
  for (const Os os : {Os::linux, Os::windows, Os::wsl}) {
    const Diagnosis diagnosis = diagnosed(working(os));
    EXPECT_EQ(diagnosis.verdict, Verdict::gpu);
    EXPECT_TRUE(diagnosis.findings.empty());
  }
}

TEST(Diagnose, NamesEachStateOfAMachine) {
  constexpr Severity error = Severity::error;
  constexpr Severity warning = Severity::warning;
  const std::vector<State> states = {
      {Os::linux,
       [](Snapshot& m) {
         fail_with(m, 100);
         m.system.kernel_modules = {"nouveau"};
       },
       "driver-missing", error, "nouveau module"},
      {Os::linux,
       [](Snapshot& m) {
         m.driver = {};
         m.system.kernel_modules = {"nova_core"};
       },
       "driver-missing", error, "nova_core module"},
      {Os::linux,
       [](Snapshot& m) {
         fail_with(m, 100);
         m.system.secure_boot = true;
       },
       "driver-missing", error, "Secure Boot is on"},
      {Os::linux,
       [](Snapshot& m) {
         fail_with(m, 999);
         m.system.kernel_driver = v("525.60.13");
       },
       "driver-library-mismatch", error, "module is 525.60.13"},
      {Os::linux,
       [](Snapshot& m) {
         fail_with(m, 999);
         m.system.devices = {"nvidiactl"};
       },
       "driver-init-failed", error, "nvidia-uvm is missing"},
      {Os::linux,
       [](Snapshot& m) {
         fail_with(m, 100);
         m.system.denied_devices = {"nvidiactl"};
       },
       "permission-denied", error, "/dev/nvidiactl"},
      {Os::linux,
       [](Snapshot& m) {
         m.driver = {};
         m.system.container = true;
         m.system.kernel_driver = v("535.54.03");
       },
       "container-lacks-gpu", error, "--gpus"},
      {Os::linux,
       [](Snapshot& m) {
         m.driver = {};
         m.system.wsl_version = 1;
       },
       "wsl-version-1", error, "WSL 1"},
      {Os::wsl, [](Snapshot& m) { fail_with(m, 100); }, "wsl-linux-driver", error,
       "/usr/lib/libcuda.so.1"},
      {Os::windows,
       [](Snapshot& m) {
         m.driver = {};
         m.gpus = {{Vendor::intel, "UHD", {}, {}}};
       },
       "driver-missing", warning, "nothing to do"},
      {Os::windows,
       [](Snapshot& m) {
         m.driver = {DriverState::working, v("388.73"), v("9.1"), {}, {}};
       },
       "driver-too-old", error, "452.39"},
      {Os::windows, [](Snapshot& m) { m.system.avx = false; }, "cpu-lacks-avx", error, "AVX"},
      {Os::windows, [](Snapshot& m) { m.system.free_commit = mebibyte; }, "paging-file-too-small",
       warning, "paging file"},
      {Os::windows,
       [](Snapshot& m) {
         m.system.long_paths = false;
         m.software->builds[0].site.assign(140, 'x');
         m.software->builds[0].missing_file = "a.h";
       },
       "tensorflow-not-installed", error, "long-path-disabled"},
      {Os::windows, [](Snapshot& m) { m.software->builds[0].tags = {"cp39-cp39-win_amd64"}; },
       "wheel-platform-mismatch", error, "cp39"},
      {Os::windows,
       [](Snapshot& m) {
         m.gpus[0].capability = v("8.6");
         m.software->xla.ptxas->version = v("11.0");
       },
       "ptxas-too-old", warning, "needs 11.1"},
      {Os::linux, [](Snapshot& m) { m.software->xla.ptxas.reset(); }, "ptxas-missing", warning,
       "ptxas"},
      {Os::linux,
       [](Snapshot& m) {
         m.software->builds[0].version = v("2.11.0");
         m.software->xla = {m.software->xla.ptxas, "", {"/env/lib/libdevice.10.bc"}};
       },
       "libdevice-missing", error, "--fix"},
      {Os::linux, [](Snapshot& m) { m.software->nvcc = v("11.2"); }, "nvcc-differs", Severity::info,
       "harmless"},
      {Os::linux, [](Snapshot& m) { m.gpus[0].free_memory = mebibyte; }, "gpu-out-of-memory",
       warning, "other programs"},
      {Os::linux, [](Snapshot& m) { m.system.free_disk = 0; }, "disk-full", warning, "free"},
      {Os::linux, [](Snapshot& m) { m.software->python->incomplete = true; }, "setup-incomplete",
       error, "resumes"},
      {Os::linux,
       [](Snapshot& m) {
         m.software->python.reset();
         m.software->builds.clear();
       },
       "python-missing", error, "setup"},
      {Os::linux,
       [](Snapshot& m) {
         m.software->builds.clear();
         m.software->python->unreadable = {"/site"};
       },
       "unreadable", warning, "/site"},
  };
  for (const State& state : states) {
    Snapshot snapshot = working(state.os);
    state.plant(snapshot);
    const Diagnosis diagnosis = diagnosed(snapshot);
    const std::string text = to_json_text(to_json(diagnosis.findings));
    ASSERT_FALSE(diagnosis.findings.empty()) << state.id;
    EXPECT_EQ(diagnosis.findings[0].id, state.id) << text;
    EXPECT_EQ(diagnosis.findings[0].severity, state.severity) << text;
    EXPECT_TRUE(mentions(text, state.words));
    EXPECT_TRUE(diagnosis.findings.size() == 1 || diagnosis.findings[1].severity != error) << text;
  }
}

TEST(Diagnose, ASnapshotOfTheMachineAloneIsNotJudged) {
  const Diagnosis diagnosis = diagnosed(machine(Os::linux, "GTX 1050", "535.54.03"));
  EXPECT_EQ(diagnosis.verdict, Verdict::unknown);
  EXPECT_FALSE(diagnosis.lists_gpu);
}

/// A nightly whose TensorFlow, CUDA, cuDNN and GPU are all beyond the tables.
Snapshot from_the_future() {
  Snapshot snapshot = working(Os::linux);
  snapshot.gpus[0].capability = v("20.0");
  snapshot.driver = {DriverState::working, v("900.10"), v("20.0"), {}, {}};
  FrameworkBuild& build = snapshot.software->builds[0];
  build.package = "tf-nightly";
  build.version = v("9.0.0");
  build.claimants = {{"tf-nightly", "9.0.0.dev20300101", "/site", ""}};
  build.requirements = {{"nvidia-cudnn-cu20", ">=15.2", "and-cuda"}};
  build.cuda = v("20.1");
  build.cudnn = v("15.2");
  build.code = {v("20.0")};
  Library& cudnn = snapshot.software->libraries.emplace_back();
  cudnn.name = "libcudnn.so.15";
  cudnn.need = Need::listing;
  cudnn.found = Copy{"/lib/libcudnn.so.15", Place::cache, Condition::good, v("15.3.0"), {}};
  return snapshot;
}

TEST(Diagnose, ABuildBeyondTheTablesIsJudgedByItsOwnFiles) {
  EXPECT_EQ(diagnosed(from_the_future()).verdict, Verdict::gpu);
  Snapshot old_cudnn = from_the_future();
  old_cudnn.software->libraries.back().found->version = v("15.1.0");
  EXPECT_EQ(diagnosed(old_cudnn).findings.at(0).id, "cudnn-version-mismatch");
  Snapshot old_gpu = from_the_future();
  old_gpu.gpus[0].capability = v("8.6");
  EXPECT_EQ(diagnosed(old_gpu).findings.at(0).id, "gpu-too-old");
}

TEST(Diagnose, ABuildBeyondTheTablesGetsFixesThatCanWork) {
  Snapshot old_driver = from_the_future();
  old_driver.driver.cuda = v("19.4");
  const Finding driver = diagnosed(old_driver).findings.at(0);
  EXPECT_EQ(driver.id, "driver-too-old");
  EXPECT_TRUE(mentions(driver.fix.summary.str(), "driver for CUDA 20.0 or newer"));

  Snapshot no_cudnn = from_the_future();
  no_cudnn.software->libraries.back().found.reset();
  const Finding cudnn = diagnosed(no_cudnn).findings.at(0);
  EXPECT_EQ(cudnn.id, "cudnn-missing");
  EXPECT_EQ(cudnn.fix.commands.at(0).back(), "tf-nightly[and-cuda]==9.0.0.dev20300101");
}

TEST(Diagnose, ASnapshotMayHoldLibrariesAndNoPython) {
  Snapshot snapshot = working(Os::linux);
  snapshot.software->python.reset();
  Library& driver = snapshot.software->libraries[0];
  driver.others = {*std::exchange(driver.found, std::nullopt)};
  const Diagnosis diagnosis = diagnosed(snapshot);
  EXPECT_EQ(diagnosis.findings.at(1).id, "driver-missing");
  EXPECT_TRUE(diagnosis.repair.preload.empty());
}

TEST(Diagnose, OnlyUserPackagesThatHideOthersAreALeak) {
  Snapshot snapshot = working(Os::linux);
  Python& python = *snapshot.software->python;
  python.kind = PythonKind::conda;
  python.user_site = "/user";
  for (int i = 0; i < 2000; ++i)
    python.packages.push_back({"p" + std::to_string(i), "1", "/user", ""});
  append(python.packages,
         {{"p9", "2", "/env", ""}, {"p7", "2", "/env", ""}, {"q", "2", "/env", ""}});
  EXPECT_TRUE(mentions(diagnosed(snapshot).findings.at(0).message.str(), ". p7 1, p9 1 in /user"));
}

TEST(LibraryTree, AnEndlessChainIsShownWholeInLinesOfBoundedLength) {
  Software software;
  software.libraries.resize(1000);
  for (std::size_t i = 0; i < software.libraries.size(); ++i) {
    software.libraries[i].name = std::to_string(i + 1);
    software.libraries[i].needed_by = std::to_string(i);
  }
  const std::string tree = ui::library_tree(software, false);
  EXPECT_TRUE(tree.starts_with("1: NOT FOUND\n+- 2: NOT FOUND\n   +- 3:"));
  EXPECT_EQ(split(tree, '\n').size(), 1000U);
  EXPECT_LT(tree.size(), 120'000U);
}

TEST(Requirements, MarkersAndVersionsAreReadAsPipReadsThem) {
  const auto read = [&](std::string_view line) {
    const auto one = read_dependency(line, {Version{3, 10}});
    return one ? one->name + '|' + one->versions + '|' + one->extra : "none";
  };
  EXPECT_EQ(read("Keras_Preprocessing (~=1.1.2)"), "keras-preprocessing|~=1.1.2|");
  EXPECT_EQ(read("a[x]<2,>=1; python_version >= '3.9'"), "a|<2,>=1|");
  EXPECT_EQ(read("a; python_version < \"3.9\""), "none");
  EXPECT_EQ(read("a; (sys_platform == 'win32' or 'nux' in sys_platform) and extra == \"gpu\""),
            "a||gpu");
  EXPECT_TRUE(allows("~=1.19.2", "1.19.5") && !allows("~=1.19.2", "1.20.0"));
  EXPECT_TRUE(allows("!=4.21.0,<5.0.0dev,>=3.20.3", "4.25.3") && !allows("!=4.21.0", "4.21.0"));
  EXPECT_TRUE(allows("==2.10.*", "2.10.0") && !allows("==2.1.*", "2.10.0") &&
              !allows("<2", "2.0.0rc1"));
}

TEST(Redaction, NamesGoFromPathsAndTheRestStays) {
  const auto redacted = [](const char* text) {
    return redact(text, {"Li", "nvidia"}, {"lab-7"}).text();
  };
  EXPECT_EQ(redacted("/data/li/lib:/net/LAB-7/li-env"), "/data/USER/lib:/net/HOST/USER-env");
  EXPECT_EQ(redacted(R"(C:\Users\ZHANGS~1\x;/mnt/c/Users/张三)"),
            R"(C:\Users\USER\x;/mnt/c/Users/USER)");
  EXPECT_EQ(redacted("/home/nvidia/site/nvidia/cudnn"), "/home/USER/site/nvidia/cudnn");
}

/// The official wheel of that release on that GPU.
Snapshot official(const char* tensorflow, const char* gpu, const char* driver) {
  Snapshot snapshot = machine(Os::linux, gpu, driver);
  snapshot.software = working(Os::linux).software;
  FrameworkBuild& build = snapshot.software->builds.front();
  build.version = v(tensorflow);
  build.cuda = catalog::embedded().build_of(build.version, Os::linux)->cuda;
  build.code = catalog::embedded().code_of(build.version, Os::linux)->capabilities();
  snapshot.software->xla.ptxas->version = v("12.9.86");
  return snapshot;
}

Strings causes_in(const Snapshot& snapshot) {
  Strings ids;
  for (const Finding& finding : diagnosed(snapshot).findings) ids.push_back(finding.id);
  return ids;
}

TEST(Diagnose, JudgesTheDriverModuleByModule) {
  EXPECT_EQ(causes_in(official("2.22.1", "H100", "535")), Strings{"driver-too-old"});
  EXPECT_EQ(causes_in(official("2.22.1", "H100", "555")), Strings{});
  EXPECT_EQ(causes_in(official("2.16.2", "H100", "535")), Strings{});
  Snapshot nightly = official("2.22.1", "H100", "535");
  nightly.software->builds[0].version = v("2.99.0");
  EXPECT_EQ(causes_in(nightly), Strings{"driver-too-old"});
}

TEST(Diagnose, KnowsWhatElseABuildNeeds) {
  Snapshot m = official("2.22.1", "H100", "580");
  m.driver.nvml = false;
  EXPECT_EQ(causes_in(m), Strings{"nvml-missing"});
  EXPECT_EQ(diagnosed(m).lists_gpu, false);

  m = official("2.22.1", "H100", "580");
  m.gpus[0].vmm = false;
  EXPECT_EQ(causes_in(m), Strings{"vmm-unsupported"});
  EXPECT_EQ(diagnosed(m).lists_gpu, true);

  m = official("2.18.1", "H100", "580");
  m.software->xla.ptxas->version = v("12.5.82");
  m.software->xla.nearby = {"/site/nvidia/cuda_nvcc"};
  EXPECT_EQ(causes_in(m), Strings{"ptxas-miscompiles"});
  EXPECT_EQ(diagnosed(m).repair.wheels, Strings{"nvidia-cuda-nvcc-cu12==12.6.85"});

  m = official("2.3.4", "RTX 2060", "580");
  EXPECT_EQ(causes_in(m), Strings{"memory-growth-off"});
  EXPECT_TRUE(diagnosed(m).repair.memory_growth);
  m.software->memory_growth = true;
  EXPECT_EQ(causes_in(m), Strings{});
}

TEST(Diagnose, KnowsPackagesThatSpoilEachOther) {
  Snapshot m = official("2.22.1", "A100", "580");
  m.software->python->packages = {{"nvidia-cudnn-cu12", "9.10.2.21", "/site", {}},
                                  {"nvidia-cudnn-cu13", "9.19.0.56", "/site", {}}};
  EXPECT_EQ(causes_in(m), Strings{"packages-overlap"});

  m = official("2.16.2", "A100", "580");
  m.software->python->packages = {{"keras", "3.16.0", "", {}}};
  EXPECT_EQ(causes_in(m), Strings{"keras-incompatible"});
  EXPECT_EQ(diagnosed(m).repair.swaps.at(0).install, "keras<3.16");
}

}  // namespace
}  // namespace gpuready
