version: 1
description: An X server, Xvfb, under x11perf's window tests

# The variant applies to the server. Client and server share the cores, and where the scheduler
# puts them can split the samples into two modes: fix that with --pin 0 --pin-server 1.
server:
  # A reset between clients would cost 60,000 allocations, hence -noreset.
  command: Xvfb -displayfd 1 -screen 0 1366x768x24 -nolisten tcp -noreset
  ready-line: '^([0-9]+)$'
  idle: {quick: 10ms, default: 100ms}
  requires: {Xvfb: xvfb}

requires: {x11perf: x11-apps}
command: x11perf -display :{ready} -repeat 1 -reps {reps} -subs {kids} -{test}
variables: {kids: 25}
# Left to itself, x11perf would give a faster server more repetitions, and so other work.
calibrate: {quick: 100ms, default: 200ms}
runs: {quick: 2}
warmup: 1
metrics: {name: rate, unit: 1/s, pattern: 'reps? @.*\( *([0-9.]+)/sec\)'}
output: free
proof: once

# Filling a large rectangle allocates nothing.
controls: [500x500 rectangle]

# The names are x11perf's labels, and the aliases its options: --only 'circulate|rect10'.
benchmarks:
  # x11perf stops these at 100 -reps, about a millisecond, so it is their -repeat that grows.
  - &via-parent
    name: "{test.label} ({kids} kids)"
    alias: "{test}"
    command: x11perf -display :{ready} -repeat {reps} -reps 100 -subs {kids} -{test}
    for:
      test: &parent
        map: Map window via parent
        unmap: Unmap window via parent
        destroy: Destroy window via parent

  - &direct
    name: "{test.label} ({kids} kids)"
    alias: "{test}"
    for:
      test: &usual
        popup: Hide/expose window via popup
        resize: Resize window

  - name: 500x500 rectangle
    alias: rect500
    variables: {test: rect500}

  - <<: *via-parent
    mode: full
    for:
      test: &create
        create: Create and map subwindows
        ucreate: Create unmapped window

  - <<: *direct
    mode: full
    for:
      test: &other
        move: Move window
        umove: Moved unmapped window
        movetree: Move window via parent
        uresize: Resize unmapped window
        circulate: Circulate window
        ucirculate: Circulate Unmapped window

  # The window tests again, with x11perf's other numbers of children.
  - <<: *via-parent
    alias: "{test}-{kids}"
    mode: full
    for:
      test: {<<: [*create, *parent]}
      kids: &kids [4, 16, 50, 75, 100, 200]

  - <<: *direct
    alias: "{test}-{kids}"
    mode: full
    for:
      test: {<<: [*usual, *other]}
      kids: *kids

  # x11perf omits a test whose font or extension the server lacks.
  - name: "{test.label}"
    alias: "{test}"
    mode: full
    optional: true
    for:
      test:
        dot: Dot
        rect1: 1x1 rectangle
        rect10: 10x10 rectangle
        rect100: 100x100 rectangle
        srect1: 1x1 stippled rectangle (8x8 stipple)
        srect10: 10x10 stippled rectangle (8x8 stipple)
        srect100: 100x100 stippled rectangle (8x8 stipple)
        srect500: 500x500 stippled rectangle (8x8 stipple)
        osrect1: 1x1 opaque stippled rectangle (8x8 stipple)
        osrect10: 10x10 opaque stippled rectangle (8x8 stipple)
        osrect100: 100x100 opaque stippled rectangle (8x8 stipple)
        osrect500: 500x500 opaque stippled rectangle (8x8 stipple)
        tilerect1: 1x1 tiled rectangle (4x4 tile)
        tilerect10: 10x10 tiled rectangle (4x4 tile)
        tilerect100: 100x100 tiled rectangle (4x4 tile)
        tilerect500: 500x500 tiled rectangle (4x4 tile)
        oddsrect1: 1x1 stippled rectangle (17x15 stipple)
        oddsrect10: 10x10 stippled rectangle (17x15 stipple)
        oddsrect100: 100x100 stippled rectangle (17x15 stipple)
        oddsrect500: 500x500 stippled rectangle (17x15 stipple)
        oddosrect1: 1x1 opaque stippled rectangle (17x15 stipple)
        oddosrect10: 10x10 opaque stippled rectangle (17x15 stipple)
        oddosrect100: 100x100 opaque stippled rectangle (17x15 stipple)
        oddosrect500: 500x500 opaque stippled rectangle (17x15 stipple)
        oddtilerect1: 1x1 tiled rectangle (17x15 tile)
        oddtilerect10: 10x10 tiled rectangle (17x15 tile)
        oddtilerect100: 100x100 tiled rectangle (17x15 tile)
        oddtilerect500: 500x500 tiled rectangle (17x15 tile)
        bigsrect1: 1x1 stippled rectangle (161x145 stipple)
        bigsrect10: 10x10 stippled rectangle (161x145 stipple)
        bigsrect100: 100x100 stippled rectangle (161x145 stipple)
        bigsrect500: 500x500 stippled rectangle (161x145 stipple)
        bigosrect1: 1x1 opaque stippled rectangle (161x145 stipple)
        bigosrect10: 10x10 opaque stippled rectangle (161x145 stipple)
        bigosrect100: 100x100 opaque stippled rectangle (161x145 stipple)
        bigosrect500: 500x500 opaque stippled rectangle (161x145 stipple)
        bigtilerect1: 1x1 tiled rectangle (161x145 tile)
        bigtilerect10: 10x10 tiled rectangle (161x145 tile)
        bigtilerect100: 100x100 tiled rectangle (161x145 tile)
        bigtilerect500: 500x500 tiled rectangle (161x145 tile)
        eschertilerect1: 1x1 tiled rectangle (216x208 tile)
        eschertilerect10: 10x10 tiled rectangle (216x208 tile)
        eschertilerect100: 100x100 tiled rectangle (216x208 tile)
        eschertilerect500: 500x500 tiled rectangle (216x208 tile)
        seg1: 1-pixel line segment
        seg10: 10-pixel line segment
        seg100: 100-pixel line segment
        seg500: 500-pixel line segment
        seg100c1: 100-pixel line segment (1 kid)
        seg100c2: 100-pixel line segment (2 kids)
        seg100c3: 100-pixel line segment (3 kids)
        dseg10: 10-pixel dashed segment
        dseg100: 100-pixel dashed segment
        ddseg100: 100-pixel double-dashed segment
        hseg10: 10-pixel horizontal line segment
        hseg100: 100-pixel horizontal line segment
        hseg500: 500-pixel horizontal line segment
        vseg10: 10-pixel vertical line segment
        vseg100: 100-pixel vertical line segment
        vseg500: 500-pixel vertical line segment
        whseg10: 10x1 wide horizontal line segment
        whseg100: 100x10 wide horizontal line segment
        whseg500: 500x50 wide horizontal line segment
        wvseg10: 10x1 wide vertical line segment
        wvseg100: 100x10 wide vertical line segment
        wvseg500: 500x50 wide vertical line segment
        line1: 1-pixel line
        line10: 10-pixel line
        line100: 100-pixel line
        line500: 500-pixel line
        dline10: 10-pixel dashed line
        dline100: 100-pixel dashed line
        ddline100: 100-pixel double-dashed line
        wline10: 10x1 wide line
        wline100: 100x10 wide line
        wline500: 500x50 wide line
        wdline100: 100x10 wide dashed line
        wddline100: 100x10 wide double-dashed line
        orect10: 10x10 rectangle outline
        orect100: 100x100 rectangle outline
        orect500: 500x500 rectangle outline
        worect10: 10x10 wide rectangle outline
        worect100: 100x100 wide rectangle outline
        worect500: 500x500 wide rectangle outline
        circle1: 1-pixel circle
        circle10: 10-pixel circle
        circle100: 100-pixel circle
        circle500: 500-pixel circle
        dcircle100: 100-pixel dashed circle
        ddcircle100: 100-pixel double-dashed circle
        wcircle10: 10-pixel wide circle
        wcircle100: 100-pixel wide circle
        wcircle500: 500-pixel wide circle
        wdcircle100: 100-pixel wide dashed circle
        wddcircle100: 100-pixel wide double-dashed circle
        pcircle10: 10-pixel partial circle
        pcircle100: 100-pixel partial circle
        wpcircle10: 10-pixel wide partial circle
        wpcircle100: 100-pixel wide partial circle
        fcircle1: 1-pixel solid circle
        fcircle10: 10-pixel solid circle
        fcircle100: 100-pixel solid circle
        fcircle500: 500-pixel solid circle
        fcpcircle10: 10-pixel fill chord partial circle
        fcpcircle100: 100-pixel fill chord partial circle
        fspcircle10: 10-pixel fill slice partial circle
        fspcircle100: 100-pixel fill slice partial circle
        ellipse10: 10-pixel ellipse
        ellipse100: 100-pixel ellipse
        ellipse500: 500-pixel ellipse
        dellipse100: 100-pixel dashed ellipse
        ddellipse100: 100-pixel double-dashed ellipse
        wellipse10: 10-pixel wide ellipse
        wellipse100: 100-pixel wide ellipse
        wellipse500: 500-pixel wide ellipse
        wdellipse100: 100-pixel wide dashed ellipse
        wddellipse100: 100-pixel wide double-dashed ellipse
        pellipse10: 10-pixel partial ellipse
        pellipse100: 100-pixel partial ellipse
        wpellipse10: 10-pixel wide partial ellipse
        wpellipse100: 100-pixel wide partial ellipse
        fellipse10: 10-pixel filled ellipse
        fellipse100: 100-pixel filled ellipse
        fellipse500: 500-pixel filled ellipse
        fcpellipse10: 10-pixel fill chord partial ellipse
        fcpellipse100: 100-pixel fill chord partial ellipse
        fspellipse10: 10-pixel fill slice partial ellipse
        fspellipse100: 100-pixel fill slice partial ellipse
        triangle1: Fill 1x1 equivalent triangle
        triangle10: Fill 10x10 equivalent triangle
        triangle100: Fill 100x100 equivalent triangle
        trap1: Fill 1x1 trapezoid
        trap10: Fill 10x10 trapezoid
        trap100: Fill 100x100 trapezoid
        trap300: Fill 300x300 trapezoid
        strap1: Fill 1x1 stippled trapezoid (8x8 stipple)
        strap10: Fill 10x10 stippled trapezoid (8x8 stipple)
        strap100: Fill 100x100 stippled trapezoid (8x8 stipple)
        strap300: Fill 300x300 stippled trapezoid (8x8 stipple)
        ostrap1: Fill 1x1 opaque stippled trapezoid (8x8 stipple)
        ostrap10: Fill 10x10 opaque stippled trapezoid (8x8 stipple)
        ostrap100: Fill 100x100 opaque stippled trapezoid (8x8 stipple)
        ostrap300: Fill 300x300 opaque stippled trapezoid (8x8 stipple)
        tiletrap1: Fill 1x1 tiled trapezoid (4x4 tile)
        tiletrap10: Fill 10x10 tiled trapezoid (4x4 tile)
        tiletrap100: Fill 100x100 tiled trapezoid (4x4 tile)
        tiletrap300: Fill 300x300 tiled trapezoid (4x4 tile)
        oddstrap1: Fill 1x1 stippled trapezoid (17x15 stipple)
        oddstrap10: Fill 10x10 stippled trapezoid (17x15 stipple)
        oddstrap100: Fill 100x100 stippled trapezoid (17x15 stipple)
        oddstrap300: Fill 300x300 stippled trapezoid (17x15 stipple)
        oddostrap1: Fill 1x1 opaque stippled trapezoid (17x15 stipple)
        oddostrap10: Fill 10x10 opaque stippled trapezoid (17x15 stipple)
        oddostrap100: Fill 100x100 opaque stippled trapezoid (17x15 stipple)
        oddostrap300: Fill 300x300 opaque stippled trapezoid (17x15 stipple)
        oddtiletrap1: Fill 1x1 tiled trapezoid (17x15 tile)
        oddtiletrap10: Fill 10x10 tiled trapezoid (17x15 tile)
        oddtiletrap100: Fill 100x100 tiled trapezoid (17x15 tile)
        oddtiletrap300: Fill 300x300 tiled trapezoid (17x15 tile)
        bigstrap1: Fill 1x1 stippled trapezoid (161x145 stipple)
        bigstrap10: Fill 10x10 stippled trapezoid (161x145 stipple)
        bigstrap100: Fill 100x100 stippled trapezoid (161x145 stipple)
        bigstrap300: Fill 300x300 stippled trapezoid (161x145 stipple)
        bigostrap1: Fill 1x1 opaque stippled trapezoid (161x145 stipple)
        bigostrap10: Fill 10x10 opaque stippled trapezoid (161x145 stipple)
        bigostrap100: Fill 100x100 opaque stippled trapezoid (161x145 stipple)
        bigostrap300: Fill 300x300 opaque stippled trapezoid (161x145 stipple)
        bigtiletrap1: Fill 1x1 tiled trapezoid (161x145 tile)
        bigtiletrap10: Fill 10x10 tiled trapezoid (161x145 tile)
        bigtiletrap100: Fill 100x100 tiled trapezoid (161x145 tile)
        bigtiletrap300: Fill 300x300 tiled trapezoid (161x145 tile)
        eschertiletrap1: Fill 1x1 tiled trapezoid (216x208 tile)
        eschertiletrap10: Fill 10x10 tiled trapezoid (216x208 tile)
        eschertiletrap100: Fill 100x100 tiled trapezoid (216x208 tile)
        eschertiletrap300: Fill 300x300 tiled trapezoid (216x208 tile)
        aatrap1: Fill 1x1 aa trap
        aatrap10: Fill 10x10 aa trap
        aatrap100: Fill 100x100 aa trap
        aatrap300: Fill 300x300 aa trap
        aa4trap1: Fill 1x1 aa trap with 4 bit alpha
        aa4trap10: Fill 10x10 aa trap with 4 bit alpha
        aa4trap100: Fill 100x100 aa trap with 4 bit alpha
        aa4trap300: Fill 300x300 aa trap with 4 bit alpha
        aa1trap1: Fill 1x1 aa trap with 1 bit alpha
        aa1trap10: Fill 10x10 aa trap with 1 bit alpha
        aa1trap100: Fill 100x100 aa trap with 1 bit alpha
        aa1trap300: Fill 300x300 aa trap with 1 bit alpha
        aatrap2x1: Fill 2x1 aa trap
        aatrap2x10: Fill 2x10 aa trap
        aatrap2x100: Fill 2x100 aa trap
        aatrap2x300: Fill 2x300 aa trap
        aatrapezoid1: Fill 1x1 aa trapezoid
        aatrapezoid10: Fill 10x10 aa trapezoid
        aatrapezoid100: Fill 100x100 aa trapezoid
        aatrapezoid300: Fill 300x300 aa trapezoid
        addaatrapezoid1: Fill 1x1 aa pre-added trapezoid
        addaatrapezoid10: Fill 10x10 aa pre-added trapezoid
        addaatrapezoid100: Fill 100x100 aa pre-added trapezoid
        addaatrapezoid300: Fill 300x300 aa pre-added trapezoid
        complex10: Fill 10x10 equivalent complex polygon
        complex100: Fill 100x100 equivalent complex polygons
        64poly10convex: Fill 10x10 64-gon (Convex)
        64poly100convex: Fill 100x100 64-gon (Convex)
        64poly10complex: Fill 10x10 64-gon (Complex)
        64poly100complex: Fill 100x100 64-gon (Complex)
        ftext: Char in 80-char line (6x13)
        f8text: Char in 70-char line (8x13)
        f9text: Char in 60-char line (9x15)
        f14text16: Char16 in 40-char line (k14)
        f24text16: Char16 in 23-char line (k24)
        tr10text: Char in 80-char line (TR 10)
        tr24text: Char in 30-char line (TR 24)
        polytext: Char in 20/40/20 line (6x13, TR 10)
        polytext16: Char16 in 7/14/7 line (k14, k24)
        fitext: Char in 80-char image line (6x13)
        f8itext: Char in 70-char image line (8x13)
        f9itext: Char in 60-char image line (9x15)
        f14itext16: Char16 in 40-char image line (k14)
        f24itext16: Char16 in 23-char image line (k24)
        tr10itext: Char in 80-char image line (TR 10)
        tr24itext: Char in 30-char image line (TR 24)
        aa10text: Char in 80-char aa line (Charter 10)
        aa24text: Char in 30-char aa line (Charter 24)
        aaftext: Char in 80-char aa line (Courier 12)
        a10text: Char in 80-char a line (Charter 10)
        a24text: Char in 30-char a line (Charter 24)
        aftext: Char in 80-char a line (Courier 12)
        rgb10text: Char in 80-char rgb line (Charter 10)
        rgb24text: Char in 30-char rgb line (Charter 24)
        rgbftext: Char in 80-char rgb line (Courier 12)
        caa10text: Char in 80-char aa core line (Charter 10)
        caa24text: Char in 30-char aa core line (Charter 24)
        caaftext: Char in 80-char aa core line (Courier 12)
        ca10text: Char in 80-char a core line (Charter 10)
        ca24text: Char in 30-char a core line (Charter 24)
        caftext: Char in 80-char a core line (Courier 12)
        crgb10text: Char in 80-char rgb core line (Charter 10)
        crgb24text: Char in 30-char rgb core line (Charter 24)
        crgbftext: Char in 80-char rgb core line (Courier 12)
        scroll10: Scroll 10x10 pixels
        scroll100: Scroll 100x100 pixels
        scroll500: Scroll 500x500 pixels
        copywinwin10: Copy 10x10 from window to window
        copywinwin100: Copy 100x100 from window to window
        copywinwin500: Copy 500x500 from window to window
        copypixwin10: Copy 10x10 from pixmap to window
        copypixwin100: Copy 100x100 from pixmap to window
        copypixwin500: Copy 500x500 from pixmap to window
        copywinpix10: Copy 10x10 from window to pixmap
        copywinpix100: Copy 100x100 from window to pixmap
        copywinpix500: Copy 500x500 from window to pixmap
        copypixpix10: Copy 10x10 from pixmap to pixmap
        copypixpix100: Copy 100x100 from pixmap to pixmap
        copypixpix500: Copy 500x500 from pixmap to pixmap
        copyplane10: Copy 10x10 1-bit deep plane
        copyplane100: Copy 100x100 1-bit deep plane
        copyplane500: Copy 500x500 1-bit deep plane
        deepcopyplane10: Copy 10x10 n-bit deep plane
        deepcopyplane100: Copy 100x100 n-bit deep plane
        deepcopyplane500: Copy 500x500 n-bit deep plane
        putimage10: PutImage 10x10 square
        putimage100: PutImage 100x100 square
        putimage500: PutImage 500x500 square
        putimagexy10: PutImage XY 10x10 square
        putimagexy100: PutImage XY 100x100 square
        putimagexy500: PutImage XY 500x500 square
        shmput10: ShmPutImage 10x10 square
        shmput100: ShmPutImage 100x100 square
        shmput500: ShmPutImage 500x500 square
        shmputxy10: ShmPutImage XY 10x10 square
        shmputxy100: ShmPutImage XY 100x100 square
        shmputxy500: ShmPutImage XY 500x500 square
        shmget10: ShmGetImage 10x10 square
        shmget100: ShmGetImage 100x100 square
        shmget500: ShmGetImage 500x500 square
        shmgetxy10: ShmGetImage XY 10x10 square
        shmgetxy100: ShmGetImage XY 100x100 square
        shmgetxy500: ShmGetImage XY 500x500 square
        getimage10: GetImage 10x10 square
        getimage100: GetImage 100x100 square
        getimage500: GetImage 500x500 square
        getimagexy10: GetImage XY 10x10 square
        getimagexy100: GetImage XY 100x100 square
        getimagexy500: GetImage XY 500x500 square
        compwinwin10: Composite 10x10 from window to window
        compwinwin100: Composite 100x100 from window to window
        compwinwin500: Composite 500x500 from window to window
        comppixwin10: Composite 10x10 from pixmap to window
        comppixwin100: Composite 100x100 from pixmap to window
        comppixwin500: Composite 500x500 from pixmap to window
        magpixwin10: Scale 5x5 from pixmap to 10x10 window
        magpixwin100: Scale 50x50 from pixmap to 100x100 window
        magpixwin500: Scale 250x250 from pixmap to 500x500 window
        minpixwin10: Scale 10x10 from pixmap to 5x5 window
        minpixwin100: Scale 100x100 from pixmap to 50x50 window
        minpixwin500: Scale 500x500 from pixmap to 250x250 window
        noop: X protocol NoOperation
        pointer: QueryPointer
        prop: GetProperty
        gc: Change graphics context
