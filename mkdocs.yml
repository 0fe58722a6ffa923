site_name: parzen
site_description: Exact, fast density estimates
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
  - Topics:
      - density.md
      - bandwidth.md
      - histograms.md
      - models.md
      - hard-data.md
      - joint.md
      - files.md
      - command-line.md
      - large-data.md
      - Coming from other tools: migrating.md
  - Inside:
      - performance.md
      - architecture.md
  - reference.md
