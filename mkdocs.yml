site_name: parzen
site_description: Density estimates that are right with no options
exclude_docs: figures/
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
extra:
  polyfills: [iframe-worker.js] # In place of the one that Material would load from the web.
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
markdown_extensions:
  - footnotes
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - offline # Links and search work from disk.
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }
            docstring_section_style: list
            heading_level: 3
            members_order: source
            filters: ["!^_"]
            separate_signature: true
            line_length: 80
            show_signature_annotations: false
            show_root_heading: true
            show_source: false
            show_bases: false
            show_overloads: false
nav:
  - index.md
  - tutorial.md
  - gallery.md
  - What is the kernel estimate?:
      - density.md
      - bandwidth.md
      - hard-data.md
      - histograms.md
      - joint.md
  - What is the true density?:
      - fit.md
      - models.md
  - What will tomorrow look like?:
      - forecast.md
  - Data in, pictures out:
      - files.md
      - groups.md
      - times.md
      - large-data.md
      - plots.md
      - command-line.md
      - report.md
      - Coming from other tools: migrating.md
  - Inside:
      - performance.md
      - architecture.md
  - reference.md
