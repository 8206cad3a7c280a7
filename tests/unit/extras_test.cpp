#include "install/extras.hpp"

#include "catalog/catalog.hpp"
#include "install/lock.hpp"
#include "plan/planner.hpp"
#include "plan/tensorrt.hpp"
#include "support.hpp"

namespace gpuready::install {
namespace {

Plan plan_with_pins() {
  Plan plan;
  plan.package = "tensorflow-cpu";
  plan.tensorflow = {2, 10, 1};
  plan.python = {3, 10};
  plan.pins = {"tensorflow-cpu==2.10.1", "numpy<2", "h5py<=3.1"};
  return plan;
}

TEST(Extras, OneWordMayListSeveral) {
  EXPECT_EQ(read_extra("pandas, a[b,c]>=1,<2,six").value(),
            (Strings{"pandas", "a[b,c]>=1,<2", "six"}));
  EXPECT_EQ(read_extra("ｐａｎｄａｓ＝＝２.１").value(), Strings{"pandas==2.1"});
  for (const char* wrong : {"--index-url=x", "pandas=2", "a b", "six\n-i x", "./absent", "熊猫"})
    EXPECT_FALSE(read_extra(wrong)) << wrong;
}

TEST(Extras, ARequirementsFileIsReadAsEditorsSaveIt) {
  const auto folder = os::TemporaryFolder::make(os::system_temporary_folder()).value();
  const auto saved = [&](const char* name, const std::string& text) {
    std::string file = os::join_path(folder.path(), name);
    EXPECT_TRUE(os::write_file(file, text));
    return file;
  };
  saved("sub/more.txt", std::string("\xFF\xFEs\0i\0x\0\r\0\n\0", 12));
  const std::string wheel = saved("my wheels/a-1-py3-none-any.whl", "");
  const std::string file = saved("r.txt",
                                 "\xEF\xBB\xBF# \xD6\xD0\xCE\xC4\r\n-i https://m.example/simple\r\n"
                                 "pandas>=1, \\\r\n  <2  # old\r\n\r\n-r sub/more.txt\r\n"
                                 "my wheels/a-1-py3-none-any.whl");
  EXPECT_EQ(read_requirements(file).value(),
            (Strings{"-i https://m.example/simple", "pandas>=1, <2", "six", file_url(wheel)}));
  EXPECT_TRUE(contains(file_url(wheel), "/my%20wheels/"));

  const auto refusal = [&](const std::string& text) {
    return read_requirements(saved("bad.txt", text)).error().message.str();
  };
  EXPECT_TRUE(contains(refusal("six\nnumpy=1.21=py39_0\n"), "line 2"));
  EXPECT_TRUE(contains(refusal("-r bad.txt"), "circle"));
  EXPECT_TRUE(contains(refusal("--target /usr"), "--target"));
}

TEST(Extras, WhatRulesOutAPinIsNamedWithoutAnInstaller) {
  const Plan plan = plan_with_pins();
  for (const char* line : {"numpy>=2", "NumPy == 2.1.*", "numpy~=2.0", "h5py>=3.2",
                           "tensorflow>=2.11", "tensorflow-gpu==2.9.0", "tensorflow!=2.10.1"}) {
    const auto fitted = fit_to_plan({"six", line}, plan);
    ASSERT_FALSE(fitted) << line;
    EXPECT_TRUE(fitted.error().message.str().starts_with(line));
  }
  const Strings fitting = {"numpy>=1.20", "numpy<3", "numpy!=2.0", "h5py==3.1",
                           "numpy>=2; python_version > '3.12'"};
  EXPECT_EQ(fit_to_plan(fitting, plan).value(), fitting);
  EXPECT_EQ(fit_to_plan({"tensorflow[and-cuda]>=2", "six"}, plan).value(), Strings{"six"});
}

TEST(Extras, AnExactTensorFlowAmongThemIsAWish) {
  EXPECT_EQ(tensorflow_among({"six==1", "tensorflow_gpu==2.4"})->str(), "2.4.0");
  EXPECT_EQ(tensorflow_among({"tensorflow==2.4.*"})->str(), "2.4");
  EXPECT_FALSE(tensorflow_among({"tensorflow>=2.4", "tensorflow-text==2.4.0"}));
}

TEST(Extras, PipsRefusalNamesTheExtraAndThePin) {
  const auto error = conflict_in(
      "Collecting six\nERROR: Cannot install numpy<2 and Py_Stats==3 because these package "
      "versions have conflicting dependencies.",
      {"six", "py-stats==3", "stats"}, plan_with_pins());
  EXPECT_EQ(error.value().message.str(),
            "py-stats==3 conflicts with numpy<2, which this plan needs.");
  EXPECT_FALSE(conflict_in("error: six could not be fetched", {"six"}, plan_with_pins()));
}

TEST(TensorRt, IsAddedWhereTheBuildOpensItAndAWarningSaysWhyNot) {
  Snapshot machine;
  machine.gpus = {{Vendor::nvidia, "RTX 3060", Version{8, 6}, {}}};
  machine.driver = catalog::embedded().newest_driver(machine.gpus[0], Os::linux);
  Planning planning;
  const auto added = [&](Wishes wishes) {
    planning = plan::make_plan(catalog::embedded(), machine, wishes);
    return plan::add_tensorrt(catalog::embedded(), machine, wishes, planning);
  };
  EXPECT_EQ(added({Version{2, 13}, {}, {}, {}, {}}), Strings{"tensorrt==8.5.3.1"});
  EXPECT_EQ(planning.plan->route, Route::wheels);
  EXPECT_EQ(planning.plan->python, (Version{3, 10}));
  EXPECT_TRUE(has(added({Version{2, 16}, {}, {}, {}, {}}), "tensorrt-libs==8.6.1"));
  for (const Wishes& wishes : {Wishes{Version{2, 14}, Version{3, 11}, {}, {}, {}},
                               Wishes{Version{2, 14}, {}, Route::conda, {}, {}},
                               Wishes{Version{2, 14}, {}, Route::cpu, {}, {}},
                               Wishes{Version{2, 10}, {}, {}, {}, {}}, Wishes{}}) {
    EXPECT_EQ(added(wishes), Strings());
    EXPECT_TRUE(planning.warnings.back().str().starts_with("TensorRT is left out"));
  }
}

TEST(Extras, AnotherCudasCudnnOrNcclIsRefused) {
  Plan plan;
  EXPECT_TRUE(check_nvidia_twins({"nvidia-cudnn-cu13==9.19.0.56"}, plan));
  plan.cuda = v("12.9");
  EXPECT_TRUE(check_nvidia_twins({"torch==2.7.1", "nvidia-cudnn-cu12==9.5.1.17"}, plan));
  EXPECT_TRUE(
      mentions(error_of(check_nvidia_twins({"nvidia-nccl-cu13==2.28.9"}, plan)), "nccl-cu13"));
}

TEST(Extras, AnOldLockKeepsItsOwnVersions) {
  const Lock lock{{}, {}, {"numpy==1.26.4", "nvidia-cuda-nvcc-cu12==12.3.107"}, {}};
  EXPECT_EQ(pins_under(lock, {"numpy<2", "nvidia-cuda-nvcc-cu12==12.6.85", "h5py<3"}),
            (Strings{"numpy<2", "nvidia-cuda-nvcc-cu12==12.3.107"}));
}

}  // namespace
}  // namespace gpuready::install
