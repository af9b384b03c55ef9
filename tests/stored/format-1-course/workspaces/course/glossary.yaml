terms:
- term: ray
  definition: Light travels in straight lines, so an object in its way leaves a shadow.
  unit: u1
- term: shadow
  definition: Light travels in straight lines, so an object in its way leaves a shadow.
  unit: u1
