faults: []
releases: []
