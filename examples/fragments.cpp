// Objects can be told by pieces of other views of their class, chosen for the information that each
// adds (Ullman, Vidal-Naquet & Sali 2002; Lindgren 2008, §4.1.3 and §4.1.4).

#include "support/classes.hpp"

using namespace striate;
using namespace example;

int main(int argc, char** argv) {
  Command command("fragments", "Classifies images by informative fragments.");
  Classes classes(command);
  PartsOptions options;
  cuts_fragments(command, options);

  return command.run(argc, argv, [&] {
    Results results(command.out, "Recognition by fragments");
    options.seed = command.seed;
    describe(results, options);
    Examples all = classes.read(results, [&] { return toys(2, 150, {32, 48}, command.seed); });
    const Window size = make_alike(all, results);

    // Fragments, thresholds and weights are all chosen anew in each fold.
    Labels by_svm(all.labels.size());
    Labels by_bayes = by_svm;
    for (int fold = 0; const Split& split : folds(all.labels, classes.folds)) {
      Command::show(detail::text("fold ", ++fold));
      const Examples known = all[split.training];
      const Examples unseen = all[split.test];
      const PartsClassifier parts = fit_parts(known.images, known.labels, options, Svm{}).model;
      record(by_svm, split, parts.classify(unseen.images));
      record(by_bayes, split,
             parts.reweighted(known.images, known.labels, Bayes{}).model.classify(unseen.images));
    }
    Command::show("pixels");
    add_accuracies(results,
                   {{"fragments, SVM", by_svm},
                    {"fragments, naive Bayes", by_bayes},
                    {"pixels, SVM", by_pixels(all, classes.folds)}},
                   all.labels);
    add_confusion(results, by_svm, all.labels);

    Command::show("all images");
    const auto fit = fit_parts(all.images, all.labels, options, Svm{});
    save(results.file("model.safetensors"), fit.model);
    results.report["converged"] = fit.report.converged;
    add_fragments(results, fit.model, size);
    Curve added;
    for (Index k = 0; const double bits : fit.report.information) {
      added.add(static_cast<double>(k++ % options.fragments + 1), bits);
    }
    add_plots(results, "information",
              "What each fragment added about its class, when it was chosen.",
              {{linear("fragment"), {"bits", 0, NAN}, {series("all classes", added, dots)}}});
    results.publish();
  });
}
