# The image's settings. Mount a volume on each folder: the seal key must be kept apart from the data.
data-dir: /var/lib/pqsign/data
seal-key-file: /var/lib/pqsign/seal/seal.key
