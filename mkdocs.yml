site_name: dialact
site_dir: build/site
theme: readthedocs
strict: true
hooks: [scripts/docs_hook.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - toc:
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode
nav:
  - dialact: index.md
  - Tutorial: tutorial.md
  - Changelog: changelog.md
  - Guides:
      - A worked study: worked-study.md
      - Recordings: recordings.md
      - Languages: languages.md
      - Counts and measures: summary.md
      - Comparing groups: comparing.md
      - Links and searches: links.md
      - Reports: reports.md
      - Reviewing: review.md
      - Two coders and their agreement: agreement.md
      - The workspace and export: workspace.md
      - Archives: archives.md
      - Live tagging: live.md
      - The service: service.md
      - Training: training.md
      - Distilling and rebuilding: distilling.md
      - Studies: studies.md
  - Reference:
      - Tagging: tagging.md
      - The segment record: records.md
      - Getting a file read: reading.md
      - Input formats: formats.md
      - Text layouts: text-layouts.md
      - Writing results: writing.md
      - Python: python.md
      - The general model and corpus: general.md
      - The general tag set: general-guide.md
      - Corpora: corpora.md
      - Evaluation: evaluation.md
      - Training settings: settings.md
      - The model: model.md
      - Sentence encoders: encoders.md
      - Joint systems: joint.md
      - Development: development.md
      - Extending dialact: extending.md
  - Results:
      - The general model's card: general-card.md
      - The multilingual model's card: multilingual-card.md
      - The swda model's card: swda-card.md
      - The link scorer's card: links-card.md
      - Accuracy: results.md
      - Speed: speed.md
      - Duran et al., measured: results-duran.md
      - Żelasko et al., measured: results-zelasko.md
