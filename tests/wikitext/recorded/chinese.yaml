# Variant markup and script conversion.
language: zh
variant: zh-hans
pages: {}
cases:
  "他用-{zh-hans:软件;zh-hant:軟體}-工作。": "他用软件工作。"
  "他說「電腦」和-{電腦}-。": "他说“电脑”和電腦。"
  "-{zh-tw:滑鼠; zh-cn:鼠标;}-與": "鼠标与"
  "-{H|zh-cn:出租车;zh-tw:計程車}-他坐計程車。": "他坐计程车。"
  "-{A|zh-cn:激光;zh-tw:雷射}-就是雷射。": "激光就是雷射。"
  "-{H|巨集=>zh-cn:宏;}-巨集很長。": "巨集很长。"
  "-{T|zh-cn:甲;zh-tw:乙}-標題-{R|zh-cn:丙}-": "标题zh-cn:丙"
  "[[臺北|-{zh-hans:台北;zh-hant:臺北}-市]]和-{[[電]]}-": "台北市和電"
  "公式<math>電-{1}-</math>和-{zh-hans:外-{內}-;zh-hant:乙}-": "公式電-{1}-和外內"
